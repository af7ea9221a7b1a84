package dev.reins.cli.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.schemas.Field;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files through which other programs reach our Kafka. */
public final class ClientFiles {
    private static final List<String> SAME_IN_LIBRDKAFKA =
            List.of("bootstrap.servers", "security.protocol", "sasl.mechanism");

    private ClientFiles() {}

    public static Properties read(Path file) {
        var settings = new Properties();
        try {
            settings.load(new StringReader(Files.readString(file).replaceFirst("^\\uFEFF", "")));
        } catch (IOException | IllegalArgumentException e) {
            throw Field.invalid(
                    "--kafka",
                    "names %s, which cannot be read as a properties file (%s)"
                            .formatted(file, e.getClass().getSimpleName()));
        }
        if (settings.getProperty("bootstrap.servers", "").isBlank()) {
            throw Field.invalid("--kafka", "names %s, which must set bootstrap.servers".formatted(file));
        }
        return settings;
    }

    static byte[] properties(Properties client) throws IOException {
        var text = new StringWriter();
        client.store(text, null);
        // Shell scripts read this file too, and a value needs no escapes for these two.
        return text.toString().replaceAll("\\\\([:=])", "$1").getBytes(UTF_8);
    }

    /** Addresses, protocol and a user name and password carry over; Java's key stores do not. */
    static byte[] forLibrdkafka(Properties client) {
        var text = new StringBuilder();
        SAME_IN_LIBRDKAFKA.stream()
                .filter(client::containsKey)
                .forEach(name ->
                        text.append(name).append('=').append(client.get(name)).append('\n'));
        Matcher login = Pattern.compile("\\b(username|password)\\s*=\\s*([\"'])(.*?)\\2")
                .matcher(client.getProperty("sasl.jaas.config", ""));
        while (login.find()) {
            text.append("sasl.")
                    .append(login.group(1))
                    .append('=')
                    .append(login.group(3))
                    .append('\n');
        }
        return text.toString().getBytes(UTF_8);
    }
}
