package dev.reins.system;

import static dev.reins.system.fixture.SharedServer.PRIVATE_VALUE;
import static dev.reins.system.fixture.SharedServer.SECRET;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.Sha256;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import dev.reins.system.fixture.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A local sandbox shares the host's network, so the server's own ports must turn its agent away. */
@ExtendWith(SharedServer.class)
class IsolationIT {
    private final Reins reins;
    private final Api api;

    IsolationIT(Reins reins) {
        this.reins = reins;
        this.api = reins.api();
    }

    @ParameterizedTest
    @ValueSource(strings = {"brokerPort", "controllerPort"})
    void theBrokerWantsItsPassword(String listener) throws IOException {
        Assumptions.assumeTrue(TestKafka.isEmbedded(reins), "the broker is the embedded one");
        int port = Api.parse(Files.readString(reins.data().resolve("identity.json")))
                .path(listener)
                .asInt();

        String said = api.output(Request.shell("""
                exec 2>&1
                : </dev/tcp/127.0.0.1/$PORT && echo connected
                # A Metadata request with no login before it, to which the broker must not answer.
                exec 3<>/dev/tcp/127.0.0.1/$PORT
                printf '\\0\\0\\0\\16\\0\\3\\0\\1\\0\\0\\0\\1\\377\\377\\377\\377\\377\\377' >&3
                echo "answered $(wc -c <&3) bytes"
                kcat -L -m 1 -b 127.0.0.1:$PORT -X security.protocol=SASL_PLAINTEXT -X sasl.mechanism=PLAIN \\
                  -X sasl.username=reins -X sasl.password=wrong || echo refused
                """).with("env.PORT", String.valueOf(port)));

        assertThat(said)
                .contains("connected", "answered 0 bytes", "Invalid username or password", "refused")
                .doesNotContain("reins.journal");
    }

    @Test
    void theGatewayWantsItsToken() {
        String said = api.output(
                Request.shell("""
                exec 3<>/dev/tcp/127.0.0.1/$PORT
                printf 'GET /v1/runs HTTP/1.1\\r\\nHost: localhost\\r\\n\\r\\n' >&3
                head -n 1 <&3
                exec 3<>/dev/tcp/127.0.0.1/$PORT
                printf '%s\\r\\n' 'GET /v1/ws HTTP/1.1' 'Host: localhost' 'Connection: Upgrade' 'Upgrade: websocket' \\
                  'Sec-WebSocket-Version: 13' 'Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==' '' >&3
                while read -r header <&3 && [[ $header != $'\\r' ]]; do :; done
                printf '\\x81\\x8e\\0\\0\\0\\0{"op":"watch"}' >&3
                head -c 50 <&3 | tr -cd '[:print:]'
                """).with("env.PORT", String.valueOf(api.url().getPort())));

        assertThat(said).startsWith("HTTP/1.1 401").contains("{\"type\":\"error\",\"code\":\"unauthorized\"");
    }

    @Test
    void anAgentSeesNeitherTheDataDirectoryNorTheServerNorItsEnvironment() {
        String said =
                api.output(Request.shell("""
                [[ -e $DATA ]] || echo no data directory
                grep -qa 'reins[.]jar' /proc/[0-9]*/cmdline || echo no server process
                echo "uid $(id -u)"
                cat /proc/[0-9]*/environ 2>/dev/null | tr '\\0' '\\n'
                """).with("env.DATA", reins.data().toString()));

        assertThat(said)
                .contains("no data directory", "no server process", "uid 1000", "HOME=/home/agent")
                .doesNotContain(PRIVATE_VALUE, SECRET, "TOKEN_SOURCE", "JAVA_HOME", "REINS_CACHE", api.token());
    }

    @Test
    void aNamedSecretArrivesAndIsMaskedBeforeKafka() throws IOException {
        JsonNode run = api.run(Request.shell("""
                printf %s "$API_TOKEN" | sha256sum
                echo "plain $API_TOKEN"
                printf %s "$API_TOKEN" | base64
                echo "aside $API_TOKEN" >&2
                exit 1
                """)
                .with("secrets", List.of("API_TOKEN"))
                .with("workspace.setup", List.of("echo \"setup $API_TOKEN\"")));

        String id = run.path("runId").asText();
        assertThat(reins.kafka().lines(id, "stdout"))
                .hasSize(3)
                .startsWith(Sha256.hex(SECRET.getBytes(UTF_8)) + "  -", "plain ***")
                .last()
                .asString()
                .contains("***");
        assertThat(reins.kafka().lines(id, "stderr")).containsExactly("aside ***");
        assertThat(reins.kafka().lines(id, "setup")).containsExactly("setup ***");
        assertThat(run.at("/error/message").asText()).contains("aside ***");
        assertThat(Stream.of(
                                reins.kafka().records("reins.journal", id),
                                reins.kafka().records("reins.runs", id),
                                reins.kafka().records("reins.assignments"))
                        .flatMap(List::stream))
                .noneMatch(record -> record.value() != null && new String(record.value(), ISO_8859_1).contains(SECRET));
        assertThat(reins.log()).doesNotContain(SECRET);
    }

    @Test
    void aVariableOfTheServerCannotBeNamedAsASecret() {
        JsonNode run = api.run(Request.shell("echo $PRIVATE").with("secrets", List.of("PRIVATE")));

        assertThat(run.at("/error/code").asText()).isEqualTo("unsupported");
        assertThat(api.stdout(run.path("runId").asText()).text()).isEmpty();
    }

    @Test
    void theHostProviderIsRefusedUnlessConfigured() {
        assertThat(api.post("/v1/runs", Request.shell("true").with("sandbox.provider", "host"))
                        .problem(400, "unsupported"))
                .contains("launcher.providers");
    }

    @ParameterizedTest
    @ValueSource(strings = {"server.json", "identity.json", "kafka.properties", "kcat.conf"})
    void filesWithCredentialsArePrivate(String file) throws IOException {
        assertThat(PosixFilePermissions.toString(
                        Files.getPosixFilePermissions(reins.data().resolve(file))))
                .isEqualTo("rw-------");
    }
}
