package dev.reins.cli;

import dev.reins.schemas.Spelling;
import java.util.Collection;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Says what is wrong with a command line, and what may have been meant. */
final class Mistakes {
    private Mistakes() {}

    static String explain(ParameterException mistake) {
        CommandSpec command = mistake.getCommandLine().getCommandSpec();
        if (mistake instanceof UnmatchedArgumentException unknown
                && !unknown.getUnmatched().isEmpty()) {
            String typed = unknown.getUnmatched().getFirst();
            if (unknown.isUnknownOption()) {
                return noSuch(
                        "option",
                        typed.replaceFirst("(?s)=.*", ""),
                        command.options().stream()
                                .filter(option -> !option.hidden())
                                .map(option -> option.longestName())
                                .toList());
            } else if (!command.subcommands().isEmpty()) {
                return noSuch("command", typed, command.subcommands().keySet());
            }
        }
        return String.valueOf(mistake.getMessage());
    }

    private static String noSuch(String kind, String typed, Collection<String> names) {
        return "There is no %s `%s`.%s"
                .formatted(
                        kind,
                        typed,
                        Spelling.closest(typed, names)
                                .map(" Did you mean `%s`?"::formatted)
                                .orElse(""));
    }
}
