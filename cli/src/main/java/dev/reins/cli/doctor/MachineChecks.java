package dev.reins.cli.doctor;

import dev.reins.launcher.pins.Installer;
import dev.reins.launcher.pins.SearchPath;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The programs and the disk. */
final class MachineChecks {
    private static final long MIB = 1 << 20;
    private static final long LEAST_FREE_MIB = 100;
    private static final long AMPLE_FREE_MIB = 2048;

    private MachineChecks() {}

    /** An older one could not have loaded this class, and {@code bin/reins} gives the remedy for that. */
    static Check jdk() {
        return Check.vital(
                "jdk", () -> Finding.ok("%s in %s".formatted(Runtime.version(), System.getProperty("java.home"))));
    }

    static List<Check> programs(SearchPath path) {
        return List.of(
                program(path, "git", "Runs with a repository need it. Install it (apt install git)."),
                program(path, Installer.NPM.program(), "It installs the harnesses. " + Installer.NPM.remedy()),
                program(
                        path,
                        Installer.MICROMAMBA.program(),
                        "Only installing codex-acp takes it. " + Installer.MICROMAMBA.remedy()));
    }

    private static Check program(SearchPath path, String name, String ifMissing) {
        return Check.optional(
                "program " + name,
                () -> path.find(name)
                        .map(file -> Finding.ok(file.toString()))
                        .orElse(Finding.warning("It is not on the PATH. " + ifMissing)));
    }

    static Check data(Path root) {
        return Check.vital("data", () -> {
            Path nearest = Stream.iterate(root, Objects::nonNull, Path::getParent)
                    .filter(path -> Files.exists(path, LinkOption.NOFOLLOW_LINKS))
                    .findFirst()
                    .orElseThrow();
            if (!Files.isDirectory(nearest) || !Files.isWritable(nearest)) {
                return Finding.problem("%s is not a directory that this user can write to. Choose another with --data."
                        .formatted(nearest));
            }
            return space(root, Files.getFileStore(nearest).getUsableSpace() / MIB);
        });
    }

    static Finding space(Path root, long freeMib) {
        String fact = "%s has %d MiB free.".formatted(root, freeMib);
        if (freeMib >= AMPLE_FREE_MIB) {
            return Finding.ok(fact);
        }
        return new Finding(
                freeMib < LEAST_FREE_MIB ? Finding.Level.PROBLEM : Finding.Level.WARNING,
                fact + " Journals and workspaces go there. Free some space, or choose another disk with --data.");
    }
}
