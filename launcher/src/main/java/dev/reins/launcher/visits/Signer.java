package dev.reins.launcher.visits;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Makes and checks tokens: a random id, an expiry and their signature, short and plain enough for a host name's label. */
final class Signer {
    private static final String ALGORITHM = "HmacSHA256";
    private static final int KEY_BYTES = 32;
    private static final int ID_BYTES = 8;
    private static final int CLAIM_BYTES = ID_BYTES + Integer.BYTES;
    private static final int SIGNATURE_BYTES = 16;
    private static final Pattern TOKEN = Pattern.compile("[0-9a-f]{%d}".formatted(2 * (CLAIM_BYTES + SIGNATURE_BYTES)));

    private final SecureRandom random = new SecureRandom();
    private final SecretKeySpec key = new SecretKeySpec(randomBytes(KEY_BYTES), ALGORITHM);

    enum Verdict {
        VALID,
        EXPIRED,
        NOT_OURS
    }

    String sign(Instant expiry) {
        byte[] claim = ByteBuffer.allocate(CLAIM_BYTES)
                .put(randomBytes(ID_BYTES))
                .putInt((int) expiry.getEpochSecond())
                .array();
        return HexFormat.of().formatHex(claim) + HexFormat.of().formatHex(signature(claim));
    }

    Verdict judge(String token, Instant now) {
        if (!TOKEN.matcher(token).matches()) {
            return Verdict.NOT_OURS;
        }
        byte[] claim = HexFormat.of().parseHex(token, 0, 2 * CLAIM_BYTES);
        if (!MessageDigest.isEqual(signature(claim), HexFormat.of().parseHex(token, 2 * CLAIM_BYTES, token.length()))) {
            return Verdict.NOT_OURS;
        }
        long expiry = Integer.toUnsignedLong(ByteBuffer.wrap(claim).getInt(ID_BYTES));
        return now.getEpochSecond() < expiry ? Verdict.VALID : Verdict.EXPIRED;
    }

    private byte[] signature(byte[] claim) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            return Arrays.copyOf(mac.doFinal(claim), SIGNATURE_BYTES);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JDK has " + ALGORITHM, e);
        }
    }

    private byte[] randomBytes(int count) {
        byte[] bytes = new byte[count];
        random.nextBytes(bytes);
        return bytes;
    }
}
