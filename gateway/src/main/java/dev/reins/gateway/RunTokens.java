package dev.reins.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** A run token is its caller, signed, so that no gateway has to remember it. */
final class RunTokens {
    static final String PREFIX = "reins_run_";
    private static final String ALGORITHM = "HmacSHA256";
    private static final Base64.Encoder BASE64 = Base64.getUrlEncoder().withoutPadding();

    private RunTokens() {}

    static String write(Caller caller, byte[] key) {
        return signed(PREFIX + BASE64.encodeToString(Json.bytes(caller)), key);
    }

    static Caller read(String token, byte[] key) {
        String claim = token.substring(0, Math.max(0, token.indexOf('.')));
        if (!MessageDigest.isEqual(signed(claim, key).getBytes(UTF_8), token.getBytes(UTF_8))) {
            throw new Refusal(
                    ErrorCode.UNAUTHORIZED, "The run token is damaged, or from another installation. Get a new one.");
        }
        return Json.read(Base64.getUrlDecoder().decode(claim.substring(PREFIX.length())), Caller.class);
    }

    private static String signed(String claim, byte[] key) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(key, ALGORITHM));
            return claim + "." + BASE64.encodeToString(mac.doFinal(claim.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JDK has " + ALGORITHM, e);
        }
    }
}
