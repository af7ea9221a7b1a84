package dev.reins.sandboxes.remote;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import java.util.HexFormat;
import javax.crypto.Cipher;
import javax.crypto.KeyAgreement;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Encrypts a message for one X25519 key. The guard's holder.py opens it. */
final class Seal {
    private static final String CURVE = "X25519";
    /** What X.509 puts before such a key. */
    private static final String KEY_HEADER = "302a300506032b656e032100";

    private static final int TAG_BITS = 128;
    private static final int NONCE_BYTES = 12;

    private Seal() {}

    /** One line of base64: a public key that is used once, so that the nonce can be zero, and then AES-GCM. */
    static String of(byte[] message, String publicKeyHex) throws IOException {
        try {
            KeyPair once = KeyPairGenerator.getInstance(CURVE).generateKeyPair();
            byte[] sender = once.getPublic().getEncoded();
            KeyAgreement agreement = KeyAgreement.getInstance(CURVE);
            agreement.init(once.getPrivate());
            agreement.doPhase(
                    KeyFactory.getInstance(CURVE)
                            .generatePublic(
                                    new X509EncodedKeySpec(HexFormat.of().parseHex(KEY_HEADER + publicKeyHex))),
                    true);
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(agreement.generateSecret());
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(
                    Cipher.ENCRYPT_MODE,
                    new SecretKeySpec(digest.digest(sender), "AES"),
                    new GCMParameterSpec(TAG_BITS, new byte[NONCE_BYTES]));
            byte[] text = cipher.doFinal(message);
            return Base64.getEncoder()
                    .encodeToString(ByteBuffer.allocate(sender.length + text.length)
                            .put(sender)
                            .put(text)
                            .array());
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new IOException("The public key of the sandbox's guard cannot be used: " + e.getMessage(), e);
        }
    }
}
