package dev.reins.schemas;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks of one field, each refusing in words that name it. */
public final class Field {
    private static final Pattern IDENTIFIER = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9._-]{0,127}");

    private Field() {}

    public static <T> T present(String field, @Nullable T value) {
        if (value == null) {
            throw invalid(field, "is required");
        }
        return value;
    }

    public static boolean isIdentifier(String value) {
        return IDENTIFIER.matcher(value).matches();
    }

    public static String identifier(String field, String value) {
        if (!isIdentifier(value)) {
            throw invalid(
                    field,
                    "must be 1 to 128 letters, digits, dots, dashes or underscores, and not start with a dot or dash");
        }
        return value;
    }

    public static void positive(String field, @Nullable Number value) {
        if (value != null && !(value.doubleValue() > 0)) {
            throw invalid(field, "must be greater than 0");
        }
    }

    /** @param by completes "is not supported" */
    public static void unsupported(String field, boolean given, String by) {
        if (given) {
            throw new Refusal(ErrorCode.UNSUPPORTED, "`%s` is not supported %s. Leave it out.".formatted(field, by));
        }
    }

    public static Refusal invalid(String field, String problem) {
        return new Refusal(ErrorCode.INVALID_REQUEST, "`%s` %s.".formatted(Text.cap(field, 200), problem));
    }
}
