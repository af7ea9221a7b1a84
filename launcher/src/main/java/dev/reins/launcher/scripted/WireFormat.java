package dev.reins.launcher.scripted;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;

/** One vendor API's way to write a conversation and a reply. */
interface WireFormat {
    /** How its path ends. */
    String path();

    Conversation read(JsonNode request);

    ObjectNode whole(Reply reply, String model);

    void stream(Reply reply, String model, EventStream events) throws IOException, InterruptedException;

    static String newId(String prefix) {
        return prefix + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }
}
