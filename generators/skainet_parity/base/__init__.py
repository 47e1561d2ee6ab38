"""What every stage uses: errors, safe writes, packaged data, progress and the names of the contract."""
