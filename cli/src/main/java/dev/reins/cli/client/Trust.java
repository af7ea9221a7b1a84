package dev.reins.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Trust in a private certificate authority. */
public final class Trust {
    private Trust() {}

    /** Trusts the certificates of this PEM file, and no others. */
    public static SSLContext only(String pemFile) {
        try {
            byte[] pem =
                    Files.readString(Path.of(pemFile)).replace("\uFEFF", "").getBytes(UTF_8);
            KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
            trusted.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(new ByteArrayInputStream(pem))) {
                trusted.setCertificateEntry(String.valueOf(trusted.size()), certificate);
            }
            if (trusted.size() == 0) {
                throw new CertificateException("It is empty");
            }
            TrustManagerFactory managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            managers.init(trusted);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, managers.getTrustManagers(), null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw new Refusal(
                    ErrorCode.INVALID_REQUEST,
                    "%s cannot be read as PEM certificates (%s). Correct REINS_CA, or the server's gateway.tls.ca."
                            .formatted(pemFile, e));
        }
    }
}
