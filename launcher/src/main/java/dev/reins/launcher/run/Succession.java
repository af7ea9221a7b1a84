package dev.reins.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.harnesses.Placement;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Field;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.Heritage.Conversation;
import dev.reins.schemas.Json;
import dev.reins.schemas.Published;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.Sha256;
import dev.reins.schemas.Usage;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a run takes over from its thread and leaves to it. Pure, so that every owner of the run says the same. */
record Succession(RunKey key, RunRequest request, Assignment.Lineage lineage, Progress progress) {
    private static final String GONE =
            "The thread's workspace and conversation are gone: its sandbox expired or was lost, or its setup did not finish.";

    int turn() {
        return lineage.turn();
    }

    boolean isThreaded() {
        return turn() > 0;
    }

    /** The heritage, if the run has been placed in its sandbox, or in a new one that is to have its archive. */
    Optional<Heritage> inherited() {
        return restores()
                ? heritage().map(heritage -> heritage.reducedTo(archive().orElseThrow()))
                : heritage().filter(_ -> keepsSandbox());
    }

    boolean keepsSandbox() {
        return progress.place().isPresent()
                && progress.place().equals(heritage().map(Heritage::place));
    }

    /** Whether the run has been placed elsewhere than in the thread's sandbox, for whatever reason, and has an archive. */
    boolean restores() {
        return progress.place().isPresent() && !keepsSandbox() && archive().isPresent();
    }

    /** The latest from before this run's own work. */
    Optional<Heritage.Archive> archive() {
        Optional<String> evacuated = progress.replacing().map(Note.Replacing::sha256);
        return handedDownArchive()
                .map(saved -> evacuated
                        .map(sum -> saved.savedAgain(turnOfEvacuation(), sum))
                        .orElse(saved));
    }

    /** The one that the scheduler knows of. */
    Optional<Heritage.Archive> handedDownArchive() {
        return heritage().map(Heritage::archive);
    }

    /** Apart from the turn's own, so that a failure of the save at its end cannot damage this archive. */
    int turnOfEvacuation() {
        return -turn();
    }

    /** The place of the sandbox that this run's has taken over from, and that is to be removed. */
    Optional<String> replaced() {
        return heritage().map(Heritage::place).filter(_ -> progress.replacing().isPresent() && isRestored());
    }

    private boolean isRestored() {
        return progress.statusOf(Restoration.STEP).isPresent();
    }

    private boolean abandonsReplacement() {
        return progress.replacing().isPresent() && !isRestored();
    }

    Heritage.Recipe inheritedRecipe() {
        return inherited().map(Heritage::recipe).orElse(Heritage.Recipe.NONE);
    }

    /** @param ownSandbox the name of a sandbox that is made for this run */
    String store(String ownSandbox) {
        return inherited().map(Heritage::store).orElse(ownSandbox);
    }

    RunRequest.@Nullable Source source() {
        return inherited().isPresent()
                ? inherited().get().source()
                : request.workspace().source();
    }

    Optional<String> inheritedCommit() {
        return inherited().map(Heritage::commit);
    }

    /** What a commit of this run's would follow: the thread's last, or the source's. */
    Optional<String> parentCommit() {
        return inheritedCommit().or(() -> PublishStep.base(progress));
    }

    @Nullable
    String image() {
        return inherited().isPresent()
                ? inherited().get().image()
                : request.sandbox().image();
    }

    @Nullable
    String snapshot() {
        return inherited().isPresent()
                ? inherited().get().snapshot()
                : request.sandbox().snapshot();
    }

    /** @param provider the thread's. The scheduler could not object to a run that was submitted before it had one */
    void checkCanContinue(Heritage heritage, String provider) {
        checkSame("sandbox.provider", request.sandbox().provider(), provider);
        checkSame("sandbox.image", request.sandbox().image(), heritage.image());
        checkSame("sandbox.snapshot", request.sandbox().snapshot(), heritage.snapshot());
        RunRequest.Source asked = request.workspace().source();
        RunRequest.Source had = heritage.source();
        if (asked != null
                && (had == null || !asked.url().equals(had.url()) || !Objects.equals(asked.ref(), had.ref()))) {
            throw differs(
                    "workspace.source", had == null ? null : had.url() + (had.ref() == null ? "" : " at " + had.ref()));
        }
    }

    private static void checkSame(String field, @Nullable String asked, @Nullable String had) {
        if (asked != null && !asked.equals(had)) {
            throw differs(field, had);
        }
    }

    private static Refusal differs(String field, @Nullable String had) {
        return Field.invalid(
                field,
                "differs from the thread's, which began with %s. Leave it out, or use a new `threadId`"
                        .formatted(Objects.requireNonNullElse(had, "none")));
    }

    void checkCanStartAfresh() {
        if (turn() > 1 && request.workspace().isEmpty()) {
            throw new Refusal(
                    ErrorCode.SANDBOX_LOST,
                    GONE + " Its next run starts afresh: give that the `workspace` to start from.");
        }
    }

    /** Whether the request's workspace is to be applied. A source is only ever fetched into a new sandbox. */
    boolean furnishes() {
        return inherited()
                .map(heritage -> request.workspace().hasAdditions()
                        && !heritage.workspace().equals(additions()))
                .orElse(true);
    }

    Optional<Placement.Session> session() {
        return isThreaded()
                ? Optional.of(new Placement.Session(
                        givenSessionId(),
                        resumed().isPresent(),
                        resumed().map(Conversation::instructions).equals(Optional.of(instructions()))))
                : Optional.empty();
    }

    @Nullable
    Usage ownUsage() {
        Usage reported = reportedUsage();
        Usage earlier = resumed().map(Conversation::usage).orElse(null);
        return reported != null && earlier != null && progress.agent().harness().countsWholeSession()
                ? reported.since(earlier)
                : reported;
    }

    List<String> warnings() {
        return Stream.concat(progress.replacing().map(this::tellOf).stream(), losses().stream())
                .toList();
    }

    private String tellOf(Note.Replacing replacing) {
        if (abandonsReplacement()) {
            return "The thread's sandbox was to be replaced: %s. That was not finished, so the thread keeps it, and the next run tries again."
                    .formatted(replacing.reason());
        }
        return "The thread's sandbox was replaced: %s. The new one has its files and conversation%s."
                .formatted(
                        replacing.reason(),
                        replacing.sha256() == null
                                ? " as run %s left them"
                                        .formatted(archive().orElseThrow().runId())
                                : "");
    }

    private List<String> losses() {
        if (turn() > 1 && progress.place().isPresent() && inherited().isEmpty()) {
            return List.of(GONE + " This run started afresh from its own `workspace`.");
        } else if (couldNotResume()) {
            return List.of("The agent cannot load a session, so it has the thread's files but not its conversation.");
        }
        return inherited()
                .map(Heritage::conversation)
                .filter(earlier -> agentBegan() && !earlier.harness().equals(request.harness()))
                .map(earlier -> "The thread's last run used %s, so %s has its files but begins a new conversation."
                        .formatted(earlier.harness(), request.harness()))
                .stream()
                .toList();
    }

    /**
     * What an ended run leaves. Unless that has its place, its sandbox is to be removed.
     *
     * @param ownSandbox the name of a sandbox that is made for this run
     */
    Optional<Heritage> bequest(String ownSandbox) {
        if (!isThreaded()) {
            return Optional.empty();
        } else if ((progress.place().isEmpty() && !isLost()) || abandonsReplacement()) {
            return heritage();
        } else if (!leavesSandboxFit()) {
            return archive()
                    .map(saved -> heritage().orElseThrow().reducedTo(saved.withBehind(saved.behind() || worked())));
        }
        Optional<Heritage> earlier = inherited();
        String workspace = progress.furnishing().isPresent()
                ? additions()
                : earlier.orElseThrow().workspace();
        Conversation conversation = agentBegan()
                ? conversation()
                : earlier.map(Heritage::conversation).orElse(null);
        String commit = progress.published()
                .map(Published::commit)
                .or(this::parentCommit)
                .orElse(null);
        Optional<Heritage.Archive> archive = ArchiveStep.checksum(progress)
                .map(sum -> new Heritage.Archive(
                        store(ownSandbox),
                        turn(),
                        key.runId(),
                        sum,
                        false,
                        !ArchiveStep.omissions(progress).isEmpty(),
                        workspace,
                        conversation,
                        commit))
                .or(() -> archive().map(saved -> saved.withBehind(worked() || (saved.behind() && keepsSandbox()))));
        return Optional.of(new Heritage(
                earlier.map(Heritage::sandbox).orElse(ownSandbox),
                progress.place().orElseThrow(),
                source(),
                workspace,
                settings(),
                Stream.concat(
                                earlier.stream().flatMap(heritage -> heritage.secrets().stream()),
                                request.secretVariables().stream())
                        .distinct()
                        .toList(),
                conversation,
                image(),
                snapshot(),
                recipe(),
                archive.orElse(null),
                commit));
    }

    boolean hasWorkToSave() {
        return isThreaded() && worked() && leavesSandboxFit();
    }

    /** Whether a later run would miss nothing unawares: there never was anything, or this run has told of the loss. */
    boolean leavesCleanSlate() {
        if (!request.workspace().isEmpty() || archive().isPresent()) {
            return false;
        }
        return progress.place().isEmpty()
                ? turn() == 1 || isLost()
                : turn() == 1 && progress.furnishing().isEmpty();
    }

    private Optional<Heritage> heritage() {
        return Optional.ofNullable(lineage.heritage());
    }

    private boolean worked() {
        return agentBegan() || progress.furnishing().isPresent();
    }

    private boolean leavesSandboxFit() {
        boolean inheritedWhole = keepsSandbox() || isRestored();
        return !isLost()
                && !progress.hasUnendedJob()
                && progress.furnishing().map(Note.Furnishing::done).orElse(inheritedWhole);
    }

    private Heritage.@Nullable Recipe recipe() {
        Heritage.Recipe earlier = inherited().map(Heritage::recipe).orElse(null);
        boolean hasStore = earlier != null || progress.beganAt(ArchiveStep.STEP).isPresent();
        return hasStore && progress.furnishing().isPresent() ? inheritedRecipe().after(request) : earlier;
    }

    private boolean isLost() {
        return progress.halted()
                .map(Note.Halted::error)
                .filter(error -> error.code().equals(ErrorCode.SANDBOX_LOST.wireName()))
                .isPresent();
    }

    private String additions() {
        RunRequest.Workspace workspace = request.workspace();
        return Sha256.hex(
                Json.bytes(List.of(workspace.files(), workspace.skills(), workspace.packages(), workspace.setup())));
    }

    private String instructions() {
        return Sha256.hex(Objects.requireNonNullElse(request.instructions(), "").getBytes(UTF_8));
    }

    /** The files that Reins wrote into HOME for an agent, and that are still there. */
    List<String> settings() {
        return progress.statusOf(WorkspaceSetup.TIDY_STEP).equals(Optional.of(0))
                        || !progress.settings().isEmpty()
                ? progress.settings()
                : inherited().map(Heritage::settings).orElse(List.of());
    }

    private Conversation conversation() {
        Usage reported = reportedUsage();
        return progress.agent()
                .session()
                .stored(givenSessionId())
                .map(id -> new Conversation(
                        request.harness(),
                        id,
                        instructions(),
                        reported != null
                                ? reported
                                : resumed().map(Conversation::usage).orElse(null)))
                .or(this::resumed)
                .orElseGet(() -> new Conversation(request.harness(), null, "", null));
    }

    private Optional<Conversation> resumed() {
        return inherited()
                .map(Heritage::conversation)
                .filter(earlier -> earlier.harness().equals(request.harness()) && earlier.sessionId() != null);
    }

    private String givenSessionId() {
        return resumed()
                .map(Conversation::sessionId)
                .orElseGet(() -> UUID.nameUUIDFromBytes(key.bytes()).toString());
    }

    /** An ACP agent names only a session that it has just made. */
    private boolean couldNotResume() {
        return resumed().isPresent()
                && progress.agent().harness().converses()
                && progress.agent().session().namedItself();
    }

    private boolean agentBegan() {
        return progress.beganAt(AgentStep.STEP).isPresent();
    }

    private @Nullable Usage reportedUsage() {
        return progress.agent().verdict(0).usage();
    }
}
