package dev.reins.harnesses;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.RunError;
import dev.reins.schemas.Text;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns an agent's account of a failed turn into a code and a remedy. Most give only a sentence. */
public final class ModelFailure {
    private static final int MAX_CAUSE_CHARS = 2000;
    private static final Pattern HTTP_STATUS =
            Pattern.compile("(?:\\bstatus:? |\\bAPI Error: |\\bHTTP |\\((?=\\d{3}[ )]))([45]\\d\\d)\\b");
    private static final Pattern BAD_KEY = Pattern.compile(
            "missing environment variable|invalid_api_key|incorrect api key|quota exceeded|insufficient_quota"
                    + "|authentication_error|credit balance",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern OUTAGE = Pattern.compile(
            "connection (failed|refused|error)|unable to connect|error sending request|stream disconnected|timed out"
                    + "|high demand|at capacity|overloaded|rate[ _]limit|usage limit|exceeded retry limit|\\bapi_error",
            Pattern.CASE_INSENSITIVE);

    private ModelFailure() {}

    /** Takes the HTTP status, if there was one, from the message. */
    public static RunError of(Harness harness, String message) {
        Matcher found = HTTP_STATUS.matcher(Text.cap(message, MAX_CAUSE_CHARS));
        return of(harness, message, found.find() ? Integer.parseInt(found.group(1)) : 0);
    }

    /** @param status of the model's last answer; 0 if there was none */
    public static RunError of(Harness harness, String message, int status) {
        String cause = message.isBlank() ? "no reason given" : Text.cap(message, MAX_CAUSE_CHARS);
        if (status == 401 || status == 403 || BAD_KEY.matcher(cause).find()) {
            return ErrorCode.MODEL_AUTH.error(
                    "The model endpoint did not accept the key: %s\nCheck the key and its account: %s."
                            .formatted(cause, keySource(harness)));
        }
        if (status == 408
                || status == 429
                || status >= 500
                || (status == 0 && OUTAGE.matcher(cause).find())) {
            return ErrorCode.MODEL_UNAVAILABLE.error("""
                    The model is unavailable: %s
                    Try again later with a new runId. If it lasts, check %s and that the sandbox can reach it.\
                    """.formatted(cause, endpoint(harness)));
        }
        return ErrorCode.HARNESS_FAILED.error("""
                %s failed: %s
                Check the prompt, the model's name, and that %s serves the API that this agent speaks.\
                """.formatted(harness.name(), cause, endpoint(harness)));
    }

    private static String keySource(Harness harness) {
        return harness.vendor()
                .map(vendor -> "the secret that models.%s.keySecret names, or by default %s where the launcher runs"
                        .formatted(harness.name(), String.join(" or ", vendor.keyVariables())))
                .orElse("the one in the request's `secrets`");
    }

    private static String endpoint(Harness harness) {
        return harness.vendor().isPresent()
                ? "models.%s.baseUrl".formatted(harness.name())
                : "the agent's model endpoint";
    }
}
