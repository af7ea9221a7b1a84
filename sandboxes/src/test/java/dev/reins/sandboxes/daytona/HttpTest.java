package dev.reins.sandboxes.daytona;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.MultiMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        {"statusCode":400,"error":"Bad Request","message":"No available runners"} | No available runners
        {"statusCode":404,"message":"no such file","code":"NOT_FOUND"}            | no such file
        {"error":"Bad Request","message":["name is too long"]}                    | ["name is too long"]
        {"error":"no such terminal"}                                              | no such terminal
        <html>Bad Gateway</html>                                                  | ''
        ''                                                                        | ''
        """)
    void readsEveryShapeOfError(String body, String said) throws Exception {
        assertThat(Http.said(body.getBytes(UTF_8))).isEqualTo(said);
    }

    @Test
    void takesTheLongestWaitOfEitherHeader() {
        MultiMap headers = MultiMap.caseInsensitiveMultiMap().add("X-RateLimit-Reset-authenticated", "60");
        assertThat(Http.retryAfter(headers)).isZero();
        assertThat(Http.retryAfter(headers.add("retry-after", "3"))).hasSeconds(3);
        assertThat(Http.retryAfter(headers.add("Retry-After-sandbox-create", "7")))
                .hasSeconds(7);
    }
}
