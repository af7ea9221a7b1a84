package dev.reins.cli.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.OutputStreamAppender;
import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

class LogTest {
    private static final org.slf4j.Logger LOG = LoggerFactory.getLogger(LogTest.class);

    @Test
    void textNamesTheRunOnlyWhereThereIsOne() {
        assertThat(logged(() -> LOG.info("Idle"))).endsWith(" INFO  LogTest: Idle\n");
        assertThat(logged(LogTest::logInARun)).contains(" INFO  acme/run-1 LogTest: Said");
    }

    @Test
    void jsonIsOneObjectALine() throws IOException {
        var root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
        var appender = (OutputStreamAppender<ILoggingEvent>) root.getAppender("stderr");
        var text = appender.getEncoder();
        try {
            LogFormat.choose(Map.of("REINS_LOG_FORMAT", "JSON"));
            String line = logged(LogTest::logInARun);
            assertThat(line).hasLineCount(1);
            JsonNode event = Json.MAPPER.readTree(line);
            assertThat(event.path("formattedMessage").asText()).isEqualTo("Said \"a\nb\"");
            assertThat(event.at("/mdc/runId").asText()).isEqualTo("run-1");
            assertThat(event.properties())
                    .extracting(Map.Entry::getKey)
                    .contains("timestamp", "level", "loggerName", "threadName");
        } finally {
            appender.setEncoder(text);
        }
    }

    @Test
    void anUnknownFormatIsRefused() {
        assertThatThrownBy(() -> LogFormat.choose(Map.of("REINS_LOG_FORMAT", "xml")))
                .hasMessageContaining("text or json");
    }

    private static void logInARun() {
        try (var _ = MDC.putCloseable("tenant", "acme");
                var _ = MDC.putCloseable("runId", "run-1")) {
            LOG.info("Said {}", "\"a\nb\"");
        }
    }

    private static String logged(Runnable logging) {
        PrintStream stderr = System.err;
        var bytes = new ByteArrayOutputStream();
        System.setErr(new PrintStream(bytes, true, UTF_8));
        try {
            logging.run();
        } finally {
            System.setErr(stderr);
        }
        return bytes.toString(UTF_8);
    }
}
