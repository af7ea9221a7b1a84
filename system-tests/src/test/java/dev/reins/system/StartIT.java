package dev.reins.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Exited;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.SharedServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What a server refuses to start with. Each case has a topic prefix of its own in the shared broker. */
@ExtendWith(SharedServer.class)
class StartIT {
    private final Reins reins;

    StartIT(Reins reins) {
        this.reins = reins;
    }

    @Test
    void aDataDirectoryTakesOneServer() throws Exception {
        Exited second = reins.refusedStart();

        assertThat(second.status()).isOne();
        assertThat(second.output()).contains("Another Reins is using " + reins.data());
        assertThat(Api.parse(Files.readString(reins.data().resolve("server.json"))))
                .isEqualTo(reins.info());
        Reins.eventually().untilAsserted(() -> reins.api().get("/readyz").expect(200));
    }

    @Test
    void aJournalThatWouldAgeOutIsRefused() throws Exception {
        var journal = new NewTopic("aging.journal", 1, (short) 1).configs(Map.of("cleanup.policy", "delete"));
        reins.kafka().admin().createTopics(List.of(journal)).all().get();

        try (var other = withPrefix("aging")) {
            assertRefused(other, "aging.journal", "cleanup.policy=delete", "cleanup.policy=compact");
        }
    }

    @Test
    void aChangedPartitionCountIsRefused() throws Exception {
        var journal = new NewTopic("grown.journal", 1, (short) 1)
                .configs(Map.of("cleanup.policy", "compact", "max.message.bytes", "2097152"));
        reins.kafka().admin().createTopics(List.of(journal)).all().get();
        try (var other = withPrefix("grown").start()) {
            other.kill();
            reins.kafka()
                    .admin()
                    .createPartitions(Map.of("grown.journal", NewPartitions.increaseTo(2)))
                    .all()
                    .get();

            assertRefused(other, "the journal has 2", "partition count");
        }
    }

    private Reins withPrefix(String prefix) throws IOException {
        return new Reins(prefix).roles("gateway").joining(reins).config("topicPrefix: " + prefix);
    }

    private static void assertRefused(Reins server, String... words) throws IOException, InterruptedException {
        Exited refused = server.refusedStart();
        assertThat(refused.status()).as(refused.output()).isEqualTo(2);
        assertThat(refused.output()).contains(words).doesNotContain("\tat ");
    }
}
