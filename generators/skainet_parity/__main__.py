from skainet_parity.cli import main

main()
