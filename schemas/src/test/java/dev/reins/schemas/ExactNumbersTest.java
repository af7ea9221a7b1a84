package dev.reins.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ExactNumbersTest {
    @Test
    void aSchemaHasOneFingerprintWhetherItComesAsJsonOrAsAvro() {
        Command sent =
                submit("{'enum': [null, 0.0001, 1e2, 2.50, 0.10000000000000000001], 'default': null, 'required': []}");

        RunRequest received = Command.checked(Command.document(sent.toAvro())).request();

        assertThat(received.fingerprint()).isEqualTo(sent.request().fingerprint());
        assertThat(Json.text(received)).contains("2.50,0.10000000000000000001", "\"default\":null", "\"required\":[]");
    }

    @Test
    void aNumberThatNoDecimalCanHoldIsRefused() {
        assertThatThrownBy(() -> submit("{'maximum': 1e99999999999}")).isInstanceOf(Refusal.class);
        assertThatThrownBy(() -> StrictReader.JSON.read(
                        "{\"expect\":{\"schema\":1e99999999999}}".getBytes(UTF_8), RunRequest.class))
                .isInstanceOf(Refusal.class);
    }

    private static Command submit(String schema) {
        String json = "{'op':'submit','request':{'runId':'a','harness':'codex','prompt':'Go','expect':{'schema':%s}}}"
                .formatted(schema);
        return Command.checked(Command.document(json.replace('\'', '"').getBytes(UTF_8)));
    }
}
