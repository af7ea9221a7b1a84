package dev.reins.system.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import java.io.IOException;
import java.io.StringReader;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Each role under a principal of its own, with the ACLs that are read from the table in docs/deploy.md and no others. */
class AclSoak {
    private static final Pattern ROW =
            Pattern.compile("(?m)^\\| `(gateway|launcher|projector)` \\| (\\w+) \\| (.+) \\| (.+) \\|$");
    private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required";
    private static final String PASSWORD = UUID.randomUUID().toString();

    private final int[] ports = Broker.freePorts(3);

    @TempDir
    Path directory;

    @Test
    @Timeout(600)
    void theDocumentedAclsAreEnoughAndAMissingOneIsNamed() throws Exception {
        try (Broker broker = Broker.lone(directory, ports[0], ports[1], security());
                var projector = role("projector");
                var gateway = role("gateway");
                var launcher = role("launcher")
                        .config("health: { port: %d }".formatted(ports[2]))
                        .env("REINS_LOG_FORMAT", "json")) {
            broker.launch();
            Installation.patiently().until(broker::isReady);
            try (Cluster admin = cluster("admin")) {
                List<AclBinding> documented = documentedAcls();
                grant(admin, documented);
                projector.start();
                gateway.launch();
                launcher.start();
                Api api = gateway.awaitReady().api();

                String id = runThroughATakeover(api, launcher);
                api.delete("/v1/runs/" + id);
                awaitErasure(admin, id);
                askAsTheTransactionWatchDoes();

                var probe = new Api(URI.create("http://127.0.0.1:" + ports[2]), null);
                Reins.eventually().untilAsserted(() -> {
                    api.get("/readyz").expect(200);
                    probe.get("/readyz").expect(200);
                });
                var softly = new SoftAssertions();
                softly.assertThat(probe.get("/metrics").text()).contains("reins_takeovers_total 1.0");
                softly.assertThat(launcher.log()).containsPattern("\"runId\": ?\"" + id);
                softly.assertThat(Files.readAllLines(broker.log())).noneMatch(line -> line.contains(" is Denied "));

                for (Reins role : List.of(launcher, gateway, projector)) {
                    role.stop();
                }
                softly.assertThat(refusalWithout(admin, documented, gateway, "User:gateway", "reins.commands", "WRITE"))
                        .contains("WRITE on topic reins.commands");
                softly.assertThat(refusalWithout(admin, documented, launcher, "User:launcher", "reins.eraser.", "READ"))
                        .contains("READ on group reins.eraser.");
                softly.assertThat(refusalWithout(
                                admin, documented, projector, "User:projector", "reins.projector-", "WRITE"))
                        .contains("WRITE on transactional ids reins.projector-*");
                softly.assertAll();
            }
        }
    }

    private static String runThroughATakeover(Api api, Reins launcher) throws Exception {
        try (var gate = new Gate()) {
            String id = api.submit(Request.shell("echo before; %s; echo after".formatted(gate.pass())));
            gate.awaitArrival();
            launcher.stop();
            launcher.start();
            gate.open();
            api.awaitEnd(id, "succeeded");
            assertThat(api.stdout(id).text()).isEqualTo("before\nafter\n");
            return id;
        }
    }

    /** The journal's tombstones, the ones that close segments, and both erasers' commits. */
    private static void awaitErasure(Cluster admin, String id) {
        Set<String> tombstones = new HashSet<>();
        try (var consumer = admin.consumer("test", Map.of())) {
            consumer.assign(admin.partitions(Topic.JOURNAL));
            Reins.eventually().untilAsserted(() -> {
                consumer.poll(Duration.ofMillis(200)).forEach(record -> {
                    if (record.value() == null) {
                        tombstones.add(new String(record.key(), UTF_8));
                    }
                });
                assertThat(tombstones).contains("-/-").anyMatch(key -> key.contains(id));
            });
        }
        Reins.eventually()
                .untilAsserted(() -> assertThat(
                                Cluster.await(admin.admin().listGroups().all()))
                        .map(GroupListing::groupId)
                        .contains("reins.eraser")
                        .anyMatch(group -> group.startsWith("reins.eraser.")));
    }

    /** The watch itself goes so far only when a transaction hangs. */
    private void askAsTheTransactionWatchDoes() throws IOException {
        try (Cluster projector = cluster("projector")) {
            var partitions = Stream.of(Topic.values())
                    .flatMap(topic -> projector.partitions(topic).stream())
                    .toList();
            assertThat(Cluster.await(
                            projector.admin().describeProducers(partitions).all()))
                    .hasSameSizeAs(partitions);
            List<String> ids = Cluster.await(
                            projector.admin().listTransactions().all())
                    .stream()
                    .map(TransactionListing::transactionalId)
                    .toList();
            assertThat(Cluster.await(projector.admin().describeTransactions(ids).all()))
                    .isNotEmpty();
        }
    }

    private static String refusalWithout(
            Cluster admin, List<AclBinding> all, Reins role, String principal, String name, String operation)
            throws Exception {
        AclBinding acl = all.stream()
                .filter(it -> it.entry().principal().equals(principal)
                        && it.pattern().name().equals(name)
                        && it.entry().operation().name().equals(operation))
                .findAny()
                .orElseThrow();
        Cluster.await(admin.admin().deleteAcls(List.of(acl.toFilter())).all());
        Reins.eventually()
                .until(() -> Cluster.await(
                                admin.admin().describeAcls(acl.toFilter()).values())
                        .isEmpty());
        return role.refusedStart().output();
    }

    private static void grant(Cluster admin, List<AclBinding> acls) {
        Cluster.await(admin.admin().createAcls(acls).all());
        Reins.eventually()
                .untilAsserted(() -> assertThat(Cluster.await(
                                admin.admin().describeAcls(AclBindingFilter.ANY).values()))
                        .containsExactlyInAnyOrderElementsOf(acls));
    }

    private static List<AclBinding> documentedAcls() throws IOException {
        List<AclBinding> acls = new ArrayList<>();
        for (var row : ROW.matcher(Files.readString(Reins.ROOT.resolve("docs/deploy.md")))
                .results()
                .toList()) {
            for (String name : row.group(3).replace("`", "").split(", ")) {
                var resource = new ResourcePattern(
                        ResourceType.fromString(withUnderscores(row.group(2))),
                        name.replace("*", ""),
                        name.endsWith("*") ? PatternType.PREFIXED : PatternType.LITERAL);
                for (String operation : row.group(4).split(", ")) {
                    acls.add(new AclBinding(
                            resource,
                            new AccessControlEntry(
                                    "User:" + row.group(1),
                                    "*",
                                    AclOperation.fromString(withUnderscores(operation)),
                                    AclPermissionType.ALLOW)));
                }
            }
        }
        return acls;
    }

    private static String withUnderscores(String camelCase) {
        return camelCase.replaceAll("(?<=[a-z])(?=[A-Z])", "_");
    }

    private static String security() {
        String users = Stream.of("admin", "gateway", "launcher", "projector")
                .map(user -> "user_%s=\"%s\"".formatted(user, PASSWORD))
                .collect(Collectors.joining(" "));
        String login = "%s username=\"admin\" password=\"%s\" %s;".formatted(LOGIN, PASSWORD, users);
        return """
                listener.security.protocol.map=CLIENT:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT
                sasl.enabled.mechanisms=PLAIN
                sasl.mechanism.inter.broker.protocol=PLAIN
                sasl.mechanism.controller.protocol=PLAIN
                listener.name.client.plain.sasl.jaas.config=%s
                listener.name.controller.plain.sasl.jaas.config=%s
                authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
                super.users=User:admin
                """.formatted(login, login);
    }

    private String client(String user) {
        return """
                bootstrap.servers=127.0.0.1:%d
                security.protocol=SASL_PLAINTEXT
                sasl.mechanism=PLAIN
                sasl.jaas.config=%s username="%s" password="%s";
                """.formatted(ports[0], LOGIN, user, PASSWORD);
    }

    private Cluster cluster(String user) throws IOException {
        var client = new Properties();
        client.load(new StringReader(client(user)));
        return new Cluster(client, Cluster.DEFAULT_PREFIX);
    }

    private Reins role(String name) throws IOException {
        return new Reins("acl-" + name)
                .roles(name)
                .joining(Files.writeString(directory.resolve(name + ".properties"), client(name)));
    }
}
