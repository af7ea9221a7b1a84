package dev.reins.sandboxes.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.sandboxes.supervisor.Supervisor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;

/** The one part of a spool that its job sees. The supervisor adds the FIFO for questions. */
record Desk(Path directory) {

    void furnish(Map<String, String> files) throws IOException {
        for (Path open : List.of(directory, answers())) {
            Trees.ensureDirectory(open);
            // The job may run under another uid.
            Files.setPosixFilePermissions(open, PosixFilePermissions.fromString("rwxr-xr-x"));
        }
        Trees.publish(directory.resolve("ask"), Supervisor.ASK.getBytes(UTF_8), true);
        for (var file : files.entrySet()) {
            Trees.publish(directory.resolve(file.getKey()), file.getValue().getBytes(UTF_8));
        }
    }

    void answer(String questionId, byte[] answer) throws IOException {
        Trees.publish(answers().resolve(Layout.checkedName(questionId)), answer);
    }

    boolean isAnswered(String questionId) {
        return Files.exists(answers().resolve(questionId));
    }

    private Path answers() {
        return directory.resolve("answers");
    }
}
