package dev.reins.harnesses.codex;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Recovers the script that the model wrote from Codex's {@code /bin/bash -c 'script'}. */
final class ShellWrapper {
    private static final Pattern WRAPPER = Pattern.compile("[\\w/]{0,64}/(?:ba|z)?sh -l?c ");

    private ShellWrapper() {}

    /** The script, or the command as it is if it has any other form. */
    static String strip(String command) {
        Matcher wrapper = WRAPPER.matcher(command);
        if (!wrapper.lookingAt()) {
            return command;
        }
        var script = new StringBuilder();
        char quote = 0;
        int at = wrapper.end();
        while (at < command.length()) {
            char next = command.charAt(at++);
            if (quote == 0 && next == ' ') {
                return command;
            } else if (quote == 0 && (next == '\'' || next == '"')) {
                quote = next;
            } else if (quote != 0 && next == quote) {
                quote = 0;
            } else if (next == '\\' && quote != '\'' && at < command.length()) {
                script.append(command.charAt(at++));
            } else {
                script.append(next);
            }
        }
        return quote == 0 ? script.toString() : command;
    }
}
