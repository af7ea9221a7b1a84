package dev.reins.sandboxes.supervisor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.Spool;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;

/** The calling convention of supervisor.sh. */
public final class Supervisor {
    private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
    private static final Pattern NAME = Pattern.compile("(?!\\.\\.?$)[A-Za-z0-9._-]{1,240}");

    /** The unit of a shell's limit on the size of files. */
    private static final int BLOCK_BYTES = 512;

    public static final String SCRIPT = load("supervisor.sh");

    /** The program in a desk. */
    public static final String ASK = load("ask.sh").replace("@MAX_BYTES@", Integer.toString(Spool.MAX_QUESTION_BYTES));

    private Supervisor() {}

    /** The command that runs the copy of the script at {@code script}, detached and with default signal handling. */
    public static List<String> command(
            Path script, Path spool, String mark, JobSpec spec, boolean contained, List<String> wrapper) {
        var argv = new ArrayList<>(List.of("/usr/bin/env", "--default-signal", "setsid", "/bin/sh", script.toString()));
        argv.addAll(List.of(
                "run",
                spool.toString(),
                mark,
                Long.toString(Math.ceilDiv(spec.maxOutputBytes(), BLOCK_BYTES) * BLOCK_BYTES),
                BigDecimal.valueOf(spec.stopGrace().toMillis(), 3).toPlainString(),
                Boolean.toString(spec.interactive()),
                Boolean.toString(contained)));
        argv.addAll(wrapper);
        return argv;
    }

    /** The supervisor's stdin. Only the last shell before the command evaluates it. */
    public static byte[] launch(JobSpec spec, String workspace, Map<String, String> baseEnv, String mark) {
        if (spec.argv().isEmpty()
                || spec.maxOutputBytes() < 0
                || spec.stopGrace().isNegative()) {
            throw new IllegalArgumentException(
                    "A job needs a command, and an output bound and a grace of zero or more.");
        }
        var text = new StringBuilder("cd " + quote(workspace, "The workspace") + " || exit 126\n");
        text.append("unset OLDPWD\numask 022\nset --");
        spec.argv().forEach(argument -> text.append(' ').append(quote(argument, "An argument")));
        var env = new TreeMap<>(baseEnv);
        env.putAll(spec.env());
        env.putAll(spec.secrets());
        env.forEach((name, value) -> {
            if (!isVariable(name)) {
                throw new IllegalArgumentException(
                        "'%s' cannot name a variable. Use letters, digits and underscores, and no digit first."
                                .formatted(name));
            }
            text.append("\nexport ").append(name).append('=').append(quote(value, "The value of " + name));
        });
        return text.append("\n# end ").append(mark).toString().getBytes(UTF_8);
    }

    /** The number that marks a job's processes. With the digit that the script adds, it fits in 63 bits. */
    public static String mark(Path sandbox, String job) {
        return markPrefix(sandbox) + digits(job, 6);
    }

    /** The command that kills every process of a sandbox, supervisors too, and waits until they are gone. */
    public static List<String> sweep(Path sandbox) {
        return List.of("/bin/sh", "-c", SCRIPT, "supervisor.sh", "sweep", markPrefix(sandbox));
    }

    /** The name of a sandbox or a job, once it is known to be safe as a file name. */
    public static String checkedName(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    "'%s' cannot name a sandbox or a job. Use 1 to 240 letters, digits, dots, dashes and underscores."
                            .formatted(name));
        }
        return name;
    }

    /** The name of a message's file in the inbox. */
    public static String messageName(int number) {
        if (number < 1) {
            throw new IllegalArgumentException("Messages are numbered from 1, not " + number);
        }
        return Integer.toString(number);
    }

    public static boolean isVariable(String name) {
        return VARIABLE.matcher(name).matches();
    }

    private static String markPrefix(Path sandbox) {
        return "1" + digits(sandbox.toString(), 11);
    }

    private static String digits(String name, int count) {
        long hash = UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).getMostSignificantBits();
        String padded = "0".repeat(count) + Long.toUnsignedString(hash);
        return padded.substring(padded.length() - count);
    }

    public static String quote(String text, String what) {
        if (text.indexOf('\0') >= 0) {
            throw new IllegalArgumentException(
                    what + " holds a NUL, which no process can be given. Remove or encode it.");
        }
        return "'" + text.replace("'", "'\\''") + "'";
    }

    public static String load(String name) {
        try (InputStream script = Supervisor.class.getResourceAsStream("/dev/reins/sandboxes/" + name)) {
            return new String(Objects.requireNonNull(script).readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
