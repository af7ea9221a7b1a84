package dev.reins.harnesses.policy;

import java.util.Collection;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A sed script that prints {@code pass} for a hook's input that the policy is sure to allow, so that the agent need not
 * wait for a launcher. It knows a small part of the shell's grammar, as JSON spells it; the rest goes to the matcher.
 */
final class Shortcut {
    private static final String NAME = "[A-Za-z0-9_./-]";
    private static final String SINGLE_QUOTED = "'([^'\"\\\\]|\\\\[\"\\\\nt])*'";
    private static final String DOUBLE_QUOTED = "\\\\\"([^\"\\\\$`]|\\\\n)*\\\\\"";
    private static final String WORD = "([A-Za-z0-9_./:=@%+,~*?^-]|" + SINGLE_QUOTED + "|" + DOUBLE_QUOTED + ")+";
    private static final String COMMAND = NAME + "+( +(" + WORD + "|[0-9]?(>>?|<) *" + WORD + "|[0-9]?>&[0-9]))*";
    private static final String SCRIPT = COMMAND + "( *(;|&&|[|][|]?|\\\\n) *" + COMMAND + ")*";

    /** Every place where a program's name can start in such a script, and some more. */
    private static final String BEFORE_NAME = "\"command\":\"(([^\"\\\\]|\\\\.)*([;&|]|\\\\n))? *(" + NAME + "*/)?";

    private static final String AFTER_NAME = "[ ;&|\\\\\"]";

    private Shortcut() {}

    static String sedScript(CommandPolicy policy) {
        String triggers = Stream.of(policy.watchedPrograms(), Invocations.RUNNERS, ShellParser.RESERVED)
                .flatMap(Collection::stream)
                .filter(glob -> Glob.prefix(glob).matches(NAME + "*"))
                .map(Shortcut::trigger)
                .sorted()
                .distinct()
                .collect(Collectors.joining("|"));
        return """
                \\#^[{].*"tool_name":"[^"]+".*[}]$#!d
                \\#"%s":true#d
                \\#%s(%s)#d
                s#"command":"%s"##g
                t plain
                \\#"tool_name":"(%s)"#d
                :plain
                \\#"command"#d
                s#.*#pass#
                """.formatted(Gate.TRUNCATED, BEFORE_NAME, triggers, SCRIPT, String.join("|", Gate.COMMAND_TOOLS));
    }

    private static String trigger(String glob) {
        String prefix = Glob.prefix(glob);
        return prefix.replace(".", "[.]") + (prefix.equals(glob) ? AFTER_NAME : ".");
    }
}
