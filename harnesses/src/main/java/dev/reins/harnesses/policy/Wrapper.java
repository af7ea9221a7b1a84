package dev.reins.harnesses.policy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A program whose arguments are options, perhaps some operands, and then another command.
 *
 * @param shortWithValue the letters of its options that take a value
 * @param longWithValue the same for its long options
 */
record Wrapper(String shortWithValue, List<String> longWithValue, int operands) {
    static final Map<String, Wrapper> BY_NAME = Map.ofEntries(
            entry("builtin", "", "", 0),
            entry("busybox", "", "", 0),
            entry("chroot", "", "userspec groups", 1),
            entry("command", "", "", 0),
            entry("doas", "aCu", "", 0),
            entry("env", "aCu", "argv0 chdir unset", 0),
            entry("exec", "a", "", 0),
            entry("flock", "Ew", "conflict-exit-code timeout wait", 1),
            entry("ionice", "cn", "class classdata", 0),
            entry("nice", "n", "adjustment", 0),
            entry("nohup", "", "", 0),
            entry("setsid", "", "", 0),
            entry("stdbuf", "eio", "error input output", 0),
            entry(
                    "sudo",
                    "CDghpRrTtUu",
                    "chdir chroot close-from command-timeout group host other-user prompt role type user",
                    0),
            entry("time", "fo", "format output", 0),
            entry("timeout", "ks", "kill-after signal", 1),
            entry("watch", "nq", "equexit interval", 0),
            entry("xargs", "adEILnPs", "arg-file delimiter max-args max-chars max-procs process-slot-var", 0));

    private static Map.Entry<String, Wrapper> entry(String name, String letters, String names, int operands) {
        return Map.entry(name, new Wrapper(letters, List.of(names.split(" ")), operands));
    }

    /**
     * @param options the value of each, or nothing, by its letter or long name
     * @param own the words before the command
     */
    record Call(Map<String, String> options, List<Word> own, List<Word> command) {}

    Call split(List<Word> arguments) {
        var options = new HashMap<String, String>();
        int at = 0;
        while (at < arguments.size() && arguments.get(at).text().startsWith("-")) {
            String option = arguments.get(at++).text();
            if (option.equals("--")) {
                break;
            }
            String awaiting = option.startsWith("--") ? longOption(option, options) : shortOptions(option, options);
            if (awaiting != null && at < arguments.size()) {
                options.put(awaiting, arguments.get(at++).text());
            }
        }
        at = Math.min(at + operands, arguments.size());
        return new Call(options, arguments.subList(0, at), arguments.subList(at, arguments.size()));
    }

    /** Returns the option if the next word is its value. A long option may be abbreviated. */
    private @Nullable String longOption(String word, Map<String, String> options) {
        String[] parts = word.substring(2).split("=", 2);
        options.put(parts[0], parts.length > 1 ? parts[1] : "");
        return parts.length == 1 && longWithValue.stream().anyMatch(name -> name.startsWith(parts[0]))
                ? parts[0]
                : null;
    }

    private @Nullable String shortOptions(String word, Map<String, String> options) {
        for (int at = 1; at < word.length(); at++) {
            String letter = word.substring(at, at + 1);
            if (shortWithValue.contains(letter)) {
                options.put(letter, word.substring(at + 1));
                return at + 1 == word.length() ? letter : null;
            }
            options.put(letter, "");
        }
        return null;
    }
}
