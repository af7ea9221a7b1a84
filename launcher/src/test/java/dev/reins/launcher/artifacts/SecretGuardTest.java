package dev.reins.launcher.artifacts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.reins.launcher.secrets.Masker;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SecretGuardTest {
    private static final String SECRET = "s3cret-of-the-run";
    private static final Masker MASKER = new Masker(List.of(SECRET));

    @Test
    void cleanBytesPassWhole() throws IOException {
        for (int size :
                new int[] {0, 1, SecretGuard.PIECE_BYTES + MASKER.lookAhead(), 3 * SecretGuard.PIECE_BYTES + 1}) {
            byte[] bytes = new byte[size];
            new Random(size).nextBytes(bytes);
            assertThat(new SecretGuard(new ByteArrayInputStream(bytes), MASKER).readAllBytes())
                    .isEqualTo(bytes);
        }
    }

    @Test
    void noPartOfASecretPassesWhereverItLies() {
        int piece = SecretGuard.PIECE_BYTES;
        for (int at : new int[] {0, piece - 8, piece + MASKER.lookAhead() - 8, 2 * piece - 8}) {
            var passed = new ByteArrayOutputStream();
            var guard = new SecretGuard(new ByteArrayInputStream((".".repeat(at) + SECRET).getBytes(UTF_8)), MASKER);
            assertThatExceptionOfType(SecretGuard.Found.class).isThrownBy(() -> guard.transferTo(passed));
            assertThat(passed.size()).isLessThanOrEqualTo(at);
        }
    }
}
