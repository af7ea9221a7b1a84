package dev.reins.harnesses.policy;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One of a policy's patterns. It is read generously where it stops a command, and literally where it allows one. */
final class CommandPattern {
    /** Longer ones are more likely words, as in {@code find -delete}. */
    private static final Pattern FLAGS = Pattern.compile("-[A-Za-z]{1,3}");

    private static final Pattern LETTERS = Pattern.compile("-[A-Za-z]++");
    private static final Pattern SUBCOMMAND = Pattern.compile("[a-z][a-z-]*+");
    private static final Map<String, String> SYNONYMS = Map.of("--force", "-f", "--recursive", "-r");
    private static final int MAX_STARTS = 16;

    private final List<String> assignments;
    private final List<String> words;

    CommandPattern(String pattern) {
        List<String> all = List.of(pattern.strip().split("\\s+"));
        assignments = all.stream()
                .takeWhile(word -> new Word(word, word).isAssignment())
                .toList();
        words = all.subList(assignments.size(), all.size());
    }

    /** The glob that the name or the path of a program must match to be stopped. */
    String program() {
        String first = words.isEmpty() ? "*" : words.getFirst();
        String baseName = Word.of(first).baseName();
        return Glob.prefix(baseName).equals(baseName) ? baseName : first;
    }

    boolean allows(SimpleCommand command) {
        if (assignments.isEmpty() && words.equals(List.of("*"))) {
            return true;
        } else if (command.assignments().size() != assignments.size()
                || !IntStream.range(0, assignments.size())
                        .allMatch(at -> Glob.matches(
                                assignments.get(at),
                                command.assignments().get(at).text()))) {
            return false;
        } else if (command.words().isEmpty()) {
            return words.isEmpty() || words.equals(List.of("*"));
        }
        Word program = command.words().getFirst();
        if (program.isComputed() || (program.text().contains("/../") && !words.contains(program.text()))) {
            return false;
        }
        List<String> arguments = texts(command.arguments());
        return Stream.of(program.text(), program.systemName())
                .anyMatch(name -> Glob.matches(words, prepend(name, arguments)));
    }

    boolean stops(SimpleCommand command) {
        List<String> assigned = texts(command.assignments());
        if (!assignments.stream().allMatch(glob -> assigned.stream().anyMatch(text -> Glob.matches(glob, text)))) {
            return false;
        } else if (words.isEmpty() || command.words().isEmpty()) {
            return !assignments.isEmpty() && words.stream().allMatch("*"::equals);
        }
        Word program = command.words().getFirst();
        List<String> pattern = prepend(program(), words.subList(1, words.size()));
        List<String> arguments = texts(command.arguments());
        return Stream.of(program.text(), program.baseName())
                .distinct()
                .anyMatch(name -> Glob.matches(pattern, prepend(name, arguments))
                        || (Glob.matches(program(), name) && stopsRearranged(name, command.arguments())));
    }

    /** Whether it matches once options may stand anywhere, in any order and grouping. */
    private boolean stopsRearranged(String name, List<Word> arguments) {
        List<Word> wanted = words.stream().skip(1).map(Word::of).toList();
        List<String> given = options(name, arguments);
        if (!options(name, wanted).stream().allMatch(option -> hasOption(given, option))) {
            return false;
        }
        List<String> pattern = prepend("", texts(operands(wanted)));
        boolean hasSubcommand = wanted.size() > 1
                && SUBCOMMAND.matcher(wanted.getFirst().text()).matches()
                && wanted.getLast().text().equals("*");
        List<Word> operands = operands(arguments);
        return IntStream.rangeClosed(0, possibleValues(arguments))
                        .mapToObj(skipped -> operands.subList(skipped, operands.size()))
                        .anyMatch(rest -> Glob.matches(pattern, prepend("", texts(rest))))
                || (hasSubcommand && mayComputeSubcommand(arguments, operands));
    }

    /** In {@code git $verb}, but not in {@code git -C $dir status}. */
    private static boolean mayComputeSubcommand(List<Word> arguments, List<Word> operands) {
        return !operands.isEmpty()
                && operands.get(Math.min(possibleValues(arguments), operands.size() - 1))
                        .isComputed();
    }

    /** How many of the first operands follow an option, and so may be its value, as in {@code git -C dir push}. */
    private static int possibleValues(List<Word> arguments) {
        int count = 0;
        for (int at = 0; at < arguments.size(); at++) {
            if (!arguments.get(at).isOption()) {
                if (at == 0 || !mayAwaitValue(arguments.get(at - 1))) {
                    break;
                }
                count++;
            }
        }
        return Math.min(count, MAX_STARTS);
    }

    /** Otherwise {@code git --no-pager diff "$file"} might be a push. */
    private static boolean mayAwaitValue(Word word) {
        return word.isOption() && !word.text().matches("(?s)--(no-.*|.*=.*)");
    }

    private static boolean hasOption(List<String> given, String option) {
        if (FLAGS.matcher(option).matches()) {
            return option.chars()
                    .allMatch(letter -> given.stream()
                            .anyMatch(group -> group.indexOf(letter) >= 0
                                    && LETTERS.matcher(group).matches()));
        }
        return given.stream().anyMatch(word -> Glob.matches(option, word) || word.startsWith(option + "="));
    }

    private static List<String> options(String name, List<Word> arguments) {
        return arguments.stream()
                .filter(Word::isOption)
                .map(Word::text)
                .map(option -> SYNONYMS.getOrDefault(option, name.equals("rm") ? option.replace('R', 'r') : option))
                .toList();
    }

    private static List<Word> operands(List<Word> arguments) {
        return arguments.stream().filter(word -> !word.isOption()).toList();
    }

    private static List<String> texts(List<Word> words) {
        return words.stream().map(Word::text).toList();
    }

    private static List<String> prepend(String first, List<String> rest) {
        return Stream.concat(Stream.of(first), rest.stream()).toList();
    }
}
