package dev.reins.launcher.scripted;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.schemas.Json;

/** An HTTP error to send in place of a reply. */
public final class HttpFailure extends Exception {
    private static final long serialVersionUID = 1;

    private final int status;

    public HttpFailure(int status, String message) {
        super(message);
        this.status = status;
    }

    static HttpFailure scripted(int status) {
        return new HttpFailure(status, "Scripted failure " + status);
    }

    int status() {
        return status;
    }

    /** A body that both vendors' clients understand. */
    public JsonNode body() {
        String type = switch (status) {
            case 400, 402, 403, 413 -> "invalid_request_error";
            case 401 -> "authentication_error";
            case 404 -> "not_found_error";
            case 429 -> "rate_limit_error";
            default -> "api_error";
        };
        ObjectNode body = Json.object().put("type", "error");
        body.putObject("error").put("type", type).put("message", getMessage());
        return body;
    }
}
