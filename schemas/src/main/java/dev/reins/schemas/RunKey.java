package dev.reins.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.security.SecureRandom;
import java.util.stream.Collectors;
import org.apache.kafka.common.utils.Utils;

/** A run's identity, and its Kafka key: {@code tenant/runId}. */
public record RunKey(String tenant, String runId) {
    public static final String DEFAULT_TENANT = "default";

    private static final String ID_LETTERS = "0123456789abcdefghjkmnpqrstvwxyz";
    private static final SecureRandom RANDOM = new SecureRandom();

    public static RunKey of(String runId) {
        return new RunKey(DEFAULT_TENANT, runId);
    }

    /** Short enough to type, and unguessable. */
    public static String newRunId() {
        return "run-"
                + RANDOM.ints(12, 0, ID_LETTERS.length())
                        .mapToObj(i -> ID_LETTERS.substring(i, i + 1))
                        .collect(Collectors.joining());
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static RunKey parse(String key) {
        int slash = key.indexOf('/');
        if (slash < 0) {
            throw new IllegalArgumentException("A run's key is tenant/runId");
        }
        return new RunKey(key.substring(0, slash), key.substring(slash + 1));
    }

    public static RunKey parse(byte[] key) {
        return parse(new String(key, UTF_8));
    }

    public byte[] bytes() {
        return toString().getBytes(UTF_8);
    }

    /** The partition that Kafka's default partitioner gives this key. */
    public int partition(int partitions) {
        return Utils.toPositive(Utils.murmur2(bytes())) % partitions;
    }

    @JsonValue
    @Override
    public String toString() {
        return tenant + "/" + runId;
    }
}
