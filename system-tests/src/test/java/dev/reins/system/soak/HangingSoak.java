package dev.reins.system.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.system.fixture.PlainKafka;
import dev.reins.system.fixture.Reins;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Makes Kafka leave transactions hanging (KAFKA-20734): they end while their partitions, which have one replica, have no
 * leader. With a Kafka that has the cure this fails, as the transactions cannot end then.
 */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class HangingSoak {
    private static final String ABORTED = "reins.aborted";
    private static final String COMMITTED = "reins.committed";
    private static final String STRANGERS = "reins.strangers";

    @Test
    void theProjectorAbortsWhatKafkaAbortedAndReportsTheRest(@TempDir Path scratch) throws Exception {
        try (var fleet = new Installation("hanging", scratch)) {
            fleet.startThreeBrokers();
            Reins projector = fleet.add("projector");
            fleet.startRoles();
            try (var kafka = new PlainKafka(fleet.clientFile())) {
                hang(fleet, kafka);

                Installation.patiently()
                        .untilAsserted(() -> assertThat(kafka.records(ABORTED))
                                .extracting(ConsumerRecord::key)
                                .containsExactly("later"));
                Installation.patiently()
                        .untilAsserted(() -> assertThat(projector.log())
                                .contains("abort --topic %s --partition 0 --start-offset 0".formatted(COMMITTED)));
                assertThat(kafka.records(COMMITTED)).isEmpty();
                assertThat(kafka.records(STRANGERS)).isEmpty();
                assertThat(projector.log()).doesNotContain(STRANGERS + "-0 at offset");
            }
        }
    }

    private static void hang(Installation fleet, PlainKafka kafka) throws Exception {
        List<String> topics = List.of(ABORTED, COMMITTED, STRANGERS);
        kafka.admin()
                .createTopics(topics.stream()
                        .map(topic ->
                                new NewTopic(topic, Map.of(0, List.of(3))).configs(Map.of("min.insync.replicas", "1")))
                        .toList())
                .all()
                .get();
        Victim leader = fleet.brokers().getLast();
        try (var aborted = begin(fleet, "reins.projector-aborted", ABORTED);
                var committed = begin(fleet, "reins.projector-committed", COMMITTED);
                var strangers = begin(fleet, "another-program", STRANGERS)) {
            Fault.SIGTERM.strike(leader);
            aborted.abortTransaction();
            committed.commitTransaction();
            strangers.abortTransaction();
        }
        Installation.patiently()
                .ignoreExceptions()
                .until(() -> kafka.admin().listTransactions().all().get().stream()
                                .filter(listed -> Set.of(
                                                "reins.projector-aborted",
                                                "reins.projector-committed",
                                                "another-program")
                                        .contains(listed.transactionalId()))
                                .filter(listed -> listed.state().name().startsWith("COMPLETE"))
                                .count()
                        == topics.size());
        Fault.SIGTERM.lift(leader);
        fleet.awaitReady(leader);
        for (String topic : topics) {
            kafka.send(new ProducerRecord<>(topic, "later", new byte[0]));
        }
    }

    private static KafkaProducer<String, String> begin(Installation fleet, String id, String topic) throws Exception {
        var settings = new Properties();
        settings.load(new StringReader(Files.readString(fleet.clientFile())));
        settings.put("transactional.id", id);
        settings.put("transaction.timeout.ms", "300000");
        var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
        producer.initTransactions();
        producer.beginTransaction();
        producer.send(new ProducerRecord<>(topic, "hanging", "")).get();
        return producer;
    }
}
