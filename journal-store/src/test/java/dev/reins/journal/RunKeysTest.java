package dev.reins.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RunKeysTest {
    @Test
    void noKeyChangesHowTheNextIsRead() {
        var keys = new RunKeys();

        assertThat(Stream.of("t/a/1/1", "t/a/1/2", "t/ab/1/1", "-/-", "t/a/1", "t/a/1/3")
                        .map(key -> String.valueOf(keys.runOf(key.getBytes(UTF_8)))))
                .containsExactly("t/a", "t/a", "t/ab", "null", "t", "t/a");
    }
}
