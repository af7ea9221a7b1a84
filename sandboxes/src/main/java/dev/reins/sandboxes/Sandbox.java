package dev.reins.sandboxes;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A workspace and a home directory in which jobs run. Files last from job to job; processes do not. Once a higher
 * {@link FencingToken} has taken the sandbox, this handle and its jobs change nothing, even in a call that is under way.
 */
public interface Sandbox {
    /** The jobs' working directory, as they see it. */
    String workspace();

    /** The jobs' HOME, as they see it. */
    String home();

    /** Where jobs see the store that its {@link SandboxSpec} named. There, files can only be written whole, read, listed and removed. */
    Optional<String> volume();

    /** The processor that jobs run on, as `uname -m` names it. */
    String architecture();

    /** Where a job sees one of its {@link JobSpec#tools()}. */
    String toolPath(Path tool);

    /** Where jobs see {@code harnesses/NAME} or {@code bin/NAME} of Reins's own image, if this sandbox has that. */
    default Optional<String> bundled(String path) {
        return Optional.empty();
    }

    /** Whether a tool has yet to be copied in. If so, the start of a job that needs it does that first. */
    default boolean lacksTool(Path tool) throws IOException {
        return false;
    }

    /** Copies in a tool that it lacks, ahead of any job. That may take minutes, and keeps a processor busy. */
    default void supplyTool(Path tool) throws IOException {}

    /** Where the job of this name sees its desk: its {@link Restraints#deskFiles}, and the program {@code ask}, which sends its stdin as a {@link Spool.Question} and prints the answer. */
    String desk(String job);

    /**
     * Writes files that jobs may then change, making parent directories. Call it only while no job runs. It never
     * writes through a symbolic link.
     */
    void write(List<SandboxFile> files) throws IOException;

    /**
     * Replaces the workspace with a directory that {@code filler} fills on this host. Call it only while no job runs.
     * The files become the jobs' own, so none may be a hard link to a file that is kept elsewhere.
     */
    void fillWorkspace(Filler filler) throws IOException, InterruptedException;

    /**
     * Opens a regular file of any size, at an absolute path as jobs see it. It is read with their rights and their view,
     * so a link leads nowhere that they could not go. Call it only while no job runs, and for one file at a time. A
     * transfer that breaks is not resumed. Reading may block a thread's carrier.
     *
     * @param deadline for the whole transfer
     * @throws Download.Unreadable if it is missing, closed to jobs, or a directory, a FIFO or a device
     */
    Download read(String path, Duration deadline) throws IOException;

    /** True only if the workspace is seen to be empty without a job. Call it only while no job runs. */
    default boolean isPlainlyEmpty() {
        return false;
    }

    /** Lends an empty directory on this host, which goes after the work or, if the caller dies, with the sandbox. */
    <T> T withScratch(ScratchWork<T> work) throws IOException, InterruptedException;

    /** Its second user, if it has one that can be trusted. Finding out may take a call. */
    default Optional<Guard> guard() throws IOException {
        return Optional.empty();
    }

    /** The job of this name (letters, digits, dots, dashes and underscores), started or not. */
    Job job(String name);

    /** Frees the disk that these jobs' input and output take. They must have ended, and still cannot start again. */
    void discardSpools(Predicate<String> jobNames) throws IOException;

    @FunctionalInterface
    interface Filler {
        void fill(Path emptyDirectory) throws IOException, InterruptedException;
    }

    @FunctionalInterface
    interface ScratchWork<T> {
        T in(Path emptyDirectory) throws IOException, InterruptedException;
    }
}
