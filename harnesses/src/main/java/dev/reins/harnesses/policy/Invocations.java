package dev.reins.harnesses.policy;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lists what shell text would run, looking into the commands that run other commands. */
final class Invocations {
    private static final Set<String> SHELLS = Set.of("sh", "bash", "dash", "ash", "ksh", "zsh");
    private static final Set<String> FIND_ACTIONS = Set.of("-exec", "-execdir", "-ok", "-okdir");
    private static final Pattern PLAIN_SHELL_OPTION =
            Pattern.compile("-[celuvxo]+|--(login|noprofile|norc|posix)?|\\w+");

    private static final Set<String> POSIX_SHELLS = Set.of("sh", "dash", "ash");

    /** Where bash sees one test or one sum, a POSIX shell may see several commands. */
    private static final Pattern BASH_ONLY = Pattern.compile("\\[\\[\\s|(?<![\\w$(])\\(\\(");

    /** These only run their command. The other wrappers have powers of their own. */
    private static final Set<String> MERE_WRAPPERS =
            Set.of("builtin", "command", "env", "exec", "nice", "nohup", "setsid", "stdbuf", "time", "timeout");

    /** The programs that {@link #inspect} looks into. */
    static final Set<String> RUNNERS = Stream.of(
                    SHELLS, Wrapper.BY_NAME.keySet(), Set.of("eval", "trap", "alias", "source", ".", "find", "su"))
            .flatMap(Set::stream)
            .collect(Collectors.toUnmodifiableSet());

    /** What it takes for a command to run, if no pattern stops it. */
    enum Need {
        /** It does nothing but run commands that are listed too. */
        NOTHING,
        /** An allow pattern, or the default. */
        PATTERN,
        /** The default: its computed words might make it run anything, so no pattern vouches for it. */
        DEFAULT
    }

    record Invocation(SimpleCommand command, Need need) {}

    private final List<Invocation> found = new ArrayList<>();

    private Invocations() {}

    /** @throws Unreadable if the text cannot be parsed, or a command's name is computed */
    static List<Invocation> in(String script) {
        Unreadable.when(script.indexOf(Word.UNKNOWN) >= 0);
        var invocations = new Invocations();
        invocations.script(script, 0);
        return invocations.found;
    }

    private Need script(String script, int depth) {
        ShellParser.parse(script, depth).forEach(command -> add(command, depth));
        return script.indexOf(Word.UNKNOWN) >= 0 ? Need.DEFAULT : Need.NOTHING;
    }

    private void add(SimpleCommand command, int depth) {
        if (command.words().isEmpty()) {
            if (!command.assignments().stream().allMatch(Invocations::isScriptsOwn)) {
                found.add(new Invocation(command, Need.PATTERN));
            }
            return;
        }
        Word program = command.words().getFirst();
        Unreadable.when(program.hasComputedName() || ShellParser.RESERVED.contains(program.text()));
        Need need = RUNNERS.contains(program.baseName()) ? inspect(command, Unreadable.deeper(depth)) : Need.PATTERN;
        boolean genuine =
                command.assignments().isEmpty() && program.systemName().equals(program.baseName());
        found.add(new Invocation(command, need == Need.NOTHING && !genuine ? Need.PATTERN : need));
    }

    /** By convention, programs heed only variables with capitals. The exception is zsh's alias for PATH. */
    private static boolean isScriptsOwn(Word assignment) {
        return assignment.text().matches("(?s)(?!path\\b)[a-z_][a-z0-9_]*+\\+?=.*");
    }

    private Need inspect(SimpleCommand command, int depth) {
        String name = command.words().getFirst().baseName();
        List<Word> arguments = command.arguments();
        switch (name) {
            case "eval" -> {
                return script(joined(withoutLeadingOptions(arguments)), depth);
            }
            case "find" -> {
                return find(arguments, depth);
            }
            case "trap" ->
                withoutLeadingOptions(arguments).stream().limit(1).forEach(action -> script(action.text(), depth));
            case "alias" ->
                arguments.forEach(alias ->
                        script(alias.text().substring(alias.text().indexOf('=') + 1), depth));
            case "source", "." ->
                withoutLeadingOptions(arguments).stream().limit(1).forEach(file -> scriptFile(file, command, depth));
            case "su" -> throw new Unreadable();
            default -> {
                return SHELLS.contains(name) ? shell(command, depth) : wrapper(name, command, depth);
            }
        }
        return Need.PATTERN;
    }

    private Need shell(SimpleCommand command, int depth) {
        List<Word> arguments = command.arguments();
        var letters = new StringBuilder();
        int at = 0;
        while (at < arguments.size() && arguments.get(at).text().matches("(?s)[-+].*")) {
            Unreadable.when(arguments.get(at).isComputed());
            String option = arguments.get(at++).text();
            if (option.equals("--version") || option.equals("--help")) {
                return Need.PATTERN;
            } else if (option.equals("--rcfile") || option.equals("--init-file")) {
                at++;
            } else if (!option.startsWith("--")) {
                letters.append(option);
                at += (int) option.chars()
                        .filter(letter -> letter == 'o' || letter == 'O')
                        .count();
            }
        }
        at = Math.min(at, arguments.size());
        Need need;
        if (letters.indexOf("c") >= 0 && at < arguments.size()) {
            need = shellScript(command, arguments.get(at).text(), depth);
        } else if (letters.indexOf("s") >= 0 || at == arguments.size()) {
            need = input(command, depth);
        } else {
            scriptFile(arguments.get(at), command, depth);
            need = Need.PATTERN;
        }
        boolean plain =
                arguments.subList(0, at).stream().map(Word::text).allMatch(PLAIN_SHELL_OPTION.asMatchPredicate());
        return need == Need.NOTHING && !plain ? Need.PATTERN : need;
    }

    private Need input(SimpleCommand command, int depth) {
        return command.input().isEmpty()
                ? Need.PATTERN
                : shellScript(command, command.input().toString(), depth);
    }

    private Need shellScript(SimpleCommand shell, String script, int depth) {
        Unreadable.when(POSIX_SHELLS.contains(shell.words().getFirst().baseName())
                && BASH_ONLY.matcher(script).find());
        return script(script, depth);
    }

    private void scriptFile(Word file, SimpleCommand command, int depth) {
        if (file.text().equals("/dev/stdin")) {
            input(command, depth);
        } else {
            Unreadable.when(Redirections.isStream(file));
        }
    }

    private Need wrapper(String name, SimpleCommand outer, int depth) {
        Wrapper.Call call = Objects.requireNonNull(Wrapper.BY_NAME.get(name)).split(outer.arguments());
        Set<String> options = call.options().keySet();
        List<Word> assignments = call.command().stream()
                .takeWhile(word -> word.text().indexOf('=') > 0)
                .toList();
        List<Word> words =
                call.command().subList(assignments.size(), call.command().size());
        // env -S splits a string by rules of its own.
        Unreadable.when(name.equals("env") && options.stream().anyMatch(option -> option.matches("S|sp?|spl.*")));
        if (words.isEmpty() || (name.equals("command") && (options.contains("v") || options.contains("V")))) {
            boolean startsShell = name.equals("sudo") && (options.contains("s") || options.contains("i"));
            if (startsShell) {
                input(outer, depth);
            }
            return Need.PATTERN;
        } else if (name.equals("xargs")) {
            add(SimpleCommand.of(withItems(call)), depth);
        } else if (name.equals("watch")
                || (name.equals("flock") && words.getFirst().isOption())) {
            script(joined(withoutLeadingOptions(words)), depth);
        } else {
            add(new SimpleCommand(assignments, words, outer.input()), depth);
        }
        if (call.own().stream().anyMatch(Word::isComputed)) {
            return Need.DEFAULT;
        }
        return MERE_WRAPPERS.contains(name) ? Need.NOTHING : Need.PATTERN;
    }

    /** The command that xargs runs, with its items where they would go. */
    private static List<Word> withItems(Wrapper.Call xargs) {
        return Stream.of("I", "i", "replace")
                .map(xargs.options()::get)
                .filter(Objects::nonNull)
                .findFirst()
                .map(placeholder -> withUnknown(xargs.command(), placeholder.isEmpty() ? "{}" : placeholder))
                .orElseGet(() -> Stream.concat(xargs.command().stream(), Stream.of(Word.COMPUTED))
                        .toList());
    }

    private Need find(List<Word> arguments, int depth) {
        int start = -1;
        for (int at = 0; at <= arguments.size(); at++) {
            String word = at < arguments.size() ? arguments.get(at).text() : ";";
            if (start < 0) {
                start = FIND_ACTIONS.contains(word) ? at + 1 : -1;
            } else if (FIND_ACTIONS.contains(word)) {
                // One of the two is only a value, as in -name -exec.
                throw new Unreadable();
            } else if (word.equals(";")
                    || (word.equals("+") && arguments.get(at - 1).text().equals("{}"))) {
                add(SimpleCommand.of(withUnknown(arguments.subList(start, at), "{}")), depth);
                start = -1;
            }
        }
        return joined(arguments).indexOf(Word.UNKNOWN) >= 0 ? Need.DEFAULT : Need.PATTERN;
    }

    private static List<Word> withUnknown(List<Word> words, String placeholder) {
        return words.stream().map(word -> word.withUnknown(placeholder)).toList();
    }

    private static List<Word> withoutLeadingOptions(List<Word> words) {
        return words.stream().dropWhile(word -> word.text().matches("-[a-z-]*")).toList();
    }

    private static String joined(List<Word> words) {
        return words.stream().map(Word::text).collect(Collectors.joining(" "));
    }
}
