package dev.reins.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.schemas.RunRequest;
import dev.reins.schemas.WorkspacePath;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What the patch script is told, in the forms that it reads. */
final class PatchInput {
    /** Linux takes 128 KiB in one variable. */
    private static final int MAX_VARIABLE_CHARS = 30_000;
    /** A text that has this much of a secret gives it away, and the whole of a long one would not fit. */
    private static final int MAX_SPELLING_CHARS = 256;

    private PatchInput() {}

    /** The files as the branch {@code start}, for {@code git fast-import}. */
    static byte[] startingFiles(List<RunRequest.InlineFile> files) {
        var stream = new StringBuilder("commit refs/heads/start\ncommitter <> 0 +0000\ndata 0\n");
        for (RunRequest.InlineFile file : files) {
            String path = WorkspacePath.relative("path", file.path());
            if (Stream.of(path.split("/")).noneMatch(".git"::equalsIgnoreCase)) {
                stream.append("M %s inline \"%s\"\ndata %s\n%s\n"
                        .formatted(
                                file.executable() ? "100755" : "100644",
                                path.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n"),
                                file.content().getBytes(UTF_8).length,
                                file.content()));
            }
        }
        return stream.toString().getBytes(UTF_8);
    }

    /** As numbered variables, each of whole lines. */
    static Map<String, String> secrets(Collection<String> spellings) {
        Map<String, String> variables = new HashMap<>();
        int number = 1;
        for (String start :
                spellings.stream().map(PatchInput::startOf).distinct().toList()) {
            String name = "REINS_SPELLINGS_" + number;
            if (variables
                            .merge(name, start, (lines, line) -> lines + "\n" + line)
                            .length()
                    > MAX_VARIABLE_CHARS) {
                number++;
            }
        }
        return variables;
    }

    private static String startOf(String spelling) {
        int[] start = spelling.codePoints().limit(MAX_SPELLING_CHARS).toArray();
        return new String(start, 0, start.length);
    }
}
