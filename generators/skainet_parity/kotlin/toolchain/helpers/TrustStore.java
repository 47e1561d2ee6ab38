import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;

/** Makes this JDK trust the authorities in a PEM file as well as its own. It prefers `jssecacerts` to `cacerts`. */
class TrustStore {
    public static void main(String[] arguments) throws Exception {
        var folder = Path.of(System.getProperty("java.home"), "lib", "security");
        var own = KeyStore.getInstance(folder.resolve("cacerts").toFile(), (char[]) null);
        var merged = KeyStore.getInstance("JKS");
        merged.load(null, null);
        for (var alias : java.util.Collections.list(own.aliases())) {
            merged.setCertificateEntry(alias, own.getCertificate(alias));
        }
        try (var pem = new FileInputStream(arguments[0])) {
            for (var certificate : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                merged.setCertificateEntry("system-" + merged.size(), certificate);
            }
        }
        try (var store = new FileOutputStream(folder.resolve("jssecacerts").toFile())) {
            merged.store(store, "changeit".toCharArray());
        }
    }
}
