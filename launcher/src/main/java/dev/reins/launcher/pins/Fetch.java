package dev.reins.launcher.pins;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reins.harnesses.Pin;
import dev.reins.launcher.source.HostCommand;
import dev.reins.launcher.source.TimeLimit;
import dev.reins.schemas.Sha256;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.regex.Pattern;
import org.brotli.dec.BrotliInputStream;

/**
 * One attempt to fill a directory with a pin.
 *
 * @param downloads a place for what is not kept
 */
record Fetch(Pin pin, Path home, Path downloads, SearchPath programs, TimeLimit time) {
    private static final String NODE = "node";
    private static final Pattern NEEDED_BY_NODE = Pattern.compile("bin/node|lib/[^/]+\\.so\\.[0-9.]+");

    void perform() throws IOException, InterruptedException {
        Files.createDirectories(home);
        installFromNpm();
        switch (pin.form()) {
            case NATIVE -> {}
            case BROTLI -> unpack();
            case NODE_SCRIPT -> {
                installNode();
                writeExecutable(new ByteArrayInputStream(starter().getBytes(UTF_8)));
            }
        }
    }

    private void installFromNpm() throws IOException, InterruptedException {
        for (String file : List.of("package.json", Locks.NPM_LOCK)) {
            Files.write(home.resolve(file), new Locks(pin).file(file));
        }
        run(
                Installer.NPM,
                command(
                        Installer.NPM,
                        "ci",
                        "--ignore-scripts",
                        "--include=optional",
                        // The sandbox's platform, which need not be ours.
                        "--os=linux",
                        "--cpu=" + pin.architecture().npmName(),
                        "--libc=glibc",
                        "--no-audit",
                        "--no-fund",
                        "--no-update-notifier",
                        // By default it takes over a minute to give up on a registry that refuses connections.
                        "--fetch-retry-mintimeout=1000",
                        "--fetch-retry-maxtimeout=2000"));
        // Native programs are optional dependencies, and npm exits 0 without one that it could not download.
        if (!pin.files().stream().map(home::resolve).allMatch(Files::exists)) {
            throw new IOException(
                    "npm could not download all of %s for linux-%s. Another platform's build takes npm 11 or later. %s"
                            .formatted(pin.name(), pin.architecture().npmName(), retry(Installer.NPM)));
        }
    }

    private void unpack() throws IOException {
        Path packed = home.resolve(pin.shipped());
        try (var program = new BrotliInputStream(Files.newInputStream(packed))) {
            writeExecutable(program);
        }
        Files.delete(packed);
    }

    /** No environment is made: that would run the packages' scripts and tie their files to one path. */
    private void installNode() throws IOException, InterruptedException {
        List<Locks.CondaPackage> packages = new Locks(pin).condaPackages();
        ProcessBuilder download = command(
                Installer.MICROMAMBA,
                "create",
                "--yes",
                "--quiet",
                "--download-only",
                "--no-deps",
                "--no-rc",
                "--override-channels",
                "--channel=conda-forge",
                "--platform=" + pin.architecture().condaPlatform(),
                "--root-prefix=" + downloads,
                "--prefix=" + downloads.resolve("unused"));
        packages.forEach(
                locked -> download.command().add(String.join("=", locked.name(), locked.version(), locked.build())));
        download.environment()
                .put(
                        "CONDA_PKGS_DIRS",
                        Files.createDirectories(downloads.resolve("pkgs")).toString());
        // It would list the unused prefix in the user's ~/.conda.
        download.environment().put("HOME", downloads.toString());
        run(Installer.MICROMAMBA, download);
        List<Path> downloaded = FileTree.list(downloads);
        for (Locks.CondaPackage locked : packages) {
            copyWhatNodeNeeds(verified(locked, downloaded));
        }
    }

    /** The directory into which the package's archive was unpacked, if that archive is the locked one. */
    private Path verified(Locks.CondaPackage locked, List<Path> downloaded) throws IOException {
        String name = String.join("-", locked.name(), locked.version(), locked.build());
        for (Path archive : downloaded) {
            if (archive.endsWith(name + ".conda")
                    && Sha256.hex(Files.readAllBytes(archive)).equals(locked.sha256())) {
                return archive.resolveSibling(name);
            }
        }
        throw new IOException(
                "micromamba gave no %s with the locked SHA-256, so %s was not installed. Check any mirror or proxy between this machine and conda-forge."
                        .formatted(name, pin.name()));
    }

    private void copyWhatNodeNeeds(Path unpacked) throws IOException {
        for (Path file : FileTree.list(unpacked)) {
            String relative = unpacked.relativize(file).toString();
            if (NEEDED_BY_NODE.matcher(relative).matches()) {
                Path copy = home.resolve(NODE).resolve(relative);
                Files.createDirectories(requireNonNull(copy.getParent()));
                Files.move(file, copy);
            }
        }
    }

    /** It finds everything from its own path, which differs in a sandbox. */
    private String starter() {
        return """
                #!/bin/sh
                exec "${0%%/*}/../%s/bin/node" "${0%%/*}/../%s" "$@"
                """.formatted(NODE, pin.shipped());
    }

    private void writeExecutable(InputStream content) throws IOException {
        Path program = home.resolve(pin.executable());
        Files.createDirectories(requireNonNull(program.getParent()));
        Files.copy(content, program);
        Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    private ProcessBuilder command(Installer installer, String... arguments) {
        var command = new ProcessBuilder(
                programs.find(installer.program()).orElseThrow().toString());
        command.command().addAll(List.of(arguments));
        return command.directory(home.toFile());
    }

    private void run(Installer installer, ProcessBuilder command) throws IOException, InterruptedException {
        HostCommand result = HostCommand.run(command, new byte[0], time, installer.remedy());
        if (result.status() != 0) {
            throw new IOException("%s could not install %s (status %d). %s\n%s"
                    .formatted(installer.program(), pin.name(), result.status(), retry(installer), result.stderr()));
        }
    }

    private String retry(Installer installer) {
        return "Check that %s can reach its registry, then run `%s`."
                .formatted(installer.program(), PinCache.command(pin));
    }
}
