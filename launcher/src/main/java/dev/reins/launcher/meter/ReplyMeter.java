package dev.reins.launcher.meter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** Reads the usage out of one reply as it goes by: a JSON object, or server-sent events, cut anywhere. */
public final class ReplyMeter {
    /** A longer event, or whole reply, is not read. */
    static final int MAX_EVENT_BYTES = 4 << 20;

    private static final int BYTES_PER_TOKEN = 4;
    private static final String DATA = "data:";

    private enum Shape {
        UNKNOWN,
        WHOLE,
        EVENTS
    }

    private final Dialect dialect;
    private Shape shape = Shape.UNKNOWN;
    private ByteArrayOutputStream payload = new ByteArrayOutputStream();
    private long payloadBytes;
    private long column;
    private boolean inData = true;
    private Tokens counted = Tokens.NONE;
    private boolean finished;
    private long writtenBytes;

    public ReplyMeter(Dialect dialect) {
        this.dialect = dialect;
    }

    public void feed(byte[] bytes) {
        for (byte next : bytes) {
            if (shape == Shape.UNKNOWN) {
                // Not by Content-Type, which some gateways leave out. What is skipped is white space or a byte order
                // mark.
                shape = next == '{' ? Shape.WHOLE : next > ' ' ? Shape.EVENTS : Shape.UNKNOWN;
            }
            if (shape == Shape.WHOLE) {
                keep(next);
            } else if (shape == Shape.EVENTS) {
                feedEvents(next);
            }
        }
    }

    private void feedEvents(byte next) {
        if (next == '\n') {
            if (column == 0) {
                end();
            }
            column = 0;
            inData = true;
        } else if (next != '\r') {
            if (column < DATA.length()) {
                inData &= next == DATA.charAt((int) column);
            } else if (inData) {
                keep(next);
            }
            column++;
        }
    }

    private void keep(byte next) {
        if (++payloadBytes <= MAX_EVENT_BYTES) {
            payload.write(next);
        }
    }

    /** Of an event, or of the reply. */
    public void end() {
        if (shape == Shape.WHOLE) {
            writtenBytes += payloadBytes;
        }
        try {
            read(Json.MAPPER.readTree(payload.toByteArray()));
        } catch (IOException _) {
            // Such as [DONE], or an event that was cut.
        }
        payload = new ByteArrayOutputStream();
        payloadBytes = 0;
    }

    private void read(JsonNode event) {
        counted = dialect.count(event, counted);
        finished |= shape == Shape.WHOLE || dialect.finishes(event);
        writtenBytes += textBytes(dialect.delta(event));
    }

    private static long textBytes(JsonNode node) {
        return node.isTextual()
                ? node.asText().getBytes(UTF_8).length
                : node.valueStream().mapToLong(ReplyMeter::textBytes).sum();
    }

    /** What the model has not counted is estimated from the size of the request and of what it wrote. */
    public Charge charge(long requestBytes) {
        if (finished && counted.total() > 0) {
            return new Charge(counted, true);
        }
        long input = counted.input() > 0 ? counted.input() : Math.ceilDiv(requestBytes, BYTES_PER_TOKEN);
        long output = Math.max(counted.output(), Math.ceilDiv(writtenBytes, BYTES_PER_TOKEN));
        return new Charge(new Tokens(input, counted.cached(), counted.cacheWrite(), output), false);
    }
}
