package dev.reins.cli.server;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.encoder.JsonEncoder;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.OutputStreamAppender;
import dev.reins.schemas.Field;
import java.util.Locale;
import java.util.Map;
import org.slf4j.LoggerFactory;

/** Turns the log from the text of {@code logback.xml} to JSON, if the environment asks for that. */
final class LogFormat {
    private static final String VARIABLE = "REINS_LOG_FORMAT";

    private LogFormat() {}

    static void choose(Map<String, String> environment) {
        switch (environment.getOrDefault(VARIABLE, "").strip().toLowerCase(Locale.ROOT)) {
            case "", "text" -> {}
            case "json" -> useJson();
            default -> throw Field.invalid(VARIABLE, "must be text or json");
        }
    }

    private static void useJson() {
        var root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
        var json = new JsonEncoder();
        json.setContext(root.getLoggerContext());
        json.setWithFormattedMessage(true);
        json.setWithMessage(false);
        json.setWithArguments(false);
        json.setWithContext(false);
        json.setWithSequenceNumber(false);
        json.setWithNanoseconds(false);
        json.start();
        ((OutputStreamAppender<ILoggingEvent>) root.getAppender("stderr")).setEncoder(json);
    }
}
