package dev.reins.harnesses.codex;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.RunError;
import dev.reins.schemas.Text;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Classifies a failed turn. Codex gives only a sentence, with no code. */
final class CodexFailure {
    private static final int MAX_CAUSE_CHARS = 2000;

    private static final Pattern HTTP_STATUS = Pattern.compile("\\bstatus:? (\\d{3})\\b");
    private static final Pattern BAD_KEY = Pattern.compile(
            "missing environment variable|invalid_api_key|incorrect api key|quota exceeded|insufficient_quota",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern OUTAGE = Pattern.compile(
            "connection failed|error sending request|stream disconnected|timed out|high demand|at capacity"
                    + "|overloaded|rate limit|usage limit|exceeded retry limit",
            Pattern.CASE_INSENSITIVE);

    private CodexFailure() {}

    static RunError of(String message) {
        String cause = message.isBlank() ? "no reason given" : Text.cap(message, MAX_CAUSE_CHARS);
        Matcher found = HTTP_STATUS.matcher(cause);
        int status = found.find() ? Integer.parseInt(found.group(1)) : 0;
        if (status == 401 || status == 403 || BAD_KEY.matcher(cause).find()) {
            return ErrorCode.MODEL_AUTH.error("""
                    The model endpoint did not accept the key: %s
                    Check the key and its account: the secret that models.codex.keySecret names, or by default \
                    CODEX_API_KEY or OPENAI_API_KEY where the launcher runs.""".formatted(cause));
        }
        if (status == 408
                || status == 429
                || status >= 500
                || (status == 0 && OUTAGE.matcher(cause).find())) {
            return ErrorCode.MODEL_UNAVAILABLE.error("""
                    The model is unavailable: %s
                    Try again later with a new runId. If it lasts, check models.codex.baseUrl and that the sandbox \
                    can reach it.""".formatted(cause));
        }
        return ErrorCode.HARNESS_FAILED.error("""
                Codex failed: %s
                Check the prompt, the model's name, and that models.codex.baseUrl serves the Responses API.\
                """.formatted(cause));
    }
}
