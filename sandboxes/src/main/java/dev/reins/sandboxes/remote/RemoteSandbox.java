package dev.reins.sandboxes.remote;

import dev.reins.sandboxes.Download;
import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.Guard;
import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxFile;
import dev.reins.sandboxes.supervisor.Supervisor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/** The sandbox in a {@link Box}. All its state is in the box, so a launcher on any host can take it over. */
public final class RemoteSandbox implements Sandbox {
    private final Shell shell;
    private final Facts facts;
    private final FencingToken token;
    private final BoxOptions options;

    private RemoteSandbox(Box box, Facts facts, FencingToken token, BoxOptions options) {
        this.shell = new Shell(box, facts.rise());
        this.facts = facts;
        this.token = token;
        this.options = options;
    }

    /**
     * Prepares the box unless that has been done, and takes it. Whatever a snapshot brought along of a sandbox of
     * another name is dropped.
     */
    public static Sandbox create(Box box, String name, FencingToken token, BoxOptions options) throws IOException {
        return take(box, name, token, options, true).orElseThrow();
    }

    /** The sandbox, taken as by {@link #create}, unless the box was never prepared under this name or is gone. */
    public static Optional<Sandbox> find(Box box, String name, FencingToken token, BoxOptions options)
            throws IOException {
        try {
            return take(box, name, token, options, false).map(Sandbox.class::cast);
        } catch (Box.Gone _) {
            return Optional.empty();
        }
    }

    /**
     * Empties the spools and the temporary directory, so that the box's disk can be saved. No job may be running. The
     * sandbox works on, also if the box is stopped and started meanwhile.
     */
    public static void readyForSnapshot(Box box, String name, FencingToken token) throws IOException {
        RemoteSandbox sandbox = take(box, name, token, BoxOptions.DEFAULT, false)
                .orElseThrow(() -> new IOException("There is no sandbox %s to save.".formatted(name)));
        sandbox.shell.patient().run("ready the sandbox for a snapshot", sandbox.script("ready_for_snapshot"));
    }

    private static Optional<RemoteSandbox> take(
            Box box, String name, FencingToken token, BoxOptions options, boolean create) throws IOException {
        Script script = Script.of("take.sh")
                .with("name", name)
                .with("turn", token.turn())
                .with("epoch", token.epoch())
                .with("create", create)
                .with("image_user", Objects.requireNonNullElse(options.imageUser(), ""))
                .with("volume", Objects.requireNonNullElse(options.volume(), ""));
        Report report = new Shell(box, Script.Rise.UNKNOWN).run("take the sandbox " + name, script);
        return report.has("environment")
                ? Optional.of(new RemoteSandbox(box, Facts.of(report), token, options))
                : Optional.empty();
    }

    @Override
    public String workspace() {
        return facts.workspace();
    }

    @Override
    public String home() {
        return facts.home();
    }

    @Override
    public Optional<String> volume() {
        return Optional.ofNullable(options.volume());
    }

    @Override
    public String architecture() {
        return facts.architecture();
    }

    @Override
    public Optional<String> bundled(String path) {
        return Optional.of("/opt/reins/" + path).filter(facts.bundled()::contains);
    }

    @Override
    public boolean lacksTool(Path tool) throws IOException {
        return !Tools.isInstalled(shell(), tool, facts().tools());
    }

    @Override
    public void supplyTool(Path tool) throws IOException {
        options().tools().supply(shell().box(), tool, facts().tools());
    }

    @Override
    public String toolPath(Path tool) {
        return facts.tools() + "/" + Tools.nameOf(tool);
    }

    @Override
    public String desk(String job) {
        return facts.spool(job) + "/desk";
    }

    @Override
    public void write(List<SandboxFile> files) throws IOException {
        var members = new ArrayList<Archive.Member>();
        var plan = new ArrayList<List<String>>();
        for (SandboxFile file : files) {
            String number = Integer.toString(members.size());
            String root = switch (file.root()) {
                case WORKSPACE -> workspace();
                case HOME -> home();
            };
            var put = new ArrayList<>(List.of("put", number, file.executable() ? "755" : "644", root));
            put.addAll(file.names());
            plan.add(put);
            members.add(Archive.Member.secluded(number, file.content()));
        }
        members.add(Archive.Member.secluded("plan", Script.lines(plan)));
        shell.run("write into the sandbox", script("write_files"), Archive.of(members), null);
    }

    @Override
    public void fillWorkspace(Filler filler) throws IOException, InterruptedException {
        withScratch(scratch -> {
            Path fresh = Files.createDirectory(scratch.resolve("new"));
            filler.fill(fresh);
            Archive archive = Archive.ofTree(fresh, mode -> mode, scratch.resolve("archive"));
            return shell.patient()
                    .run("fill the workspace", script("fill_workspace").withArguments(facts.asUser()), archive, null);
        });
    }

    @Override
    public Download read(String path, Duration deadline) throws IOException {
        Box box = shell.box();
        Script reader = script("as_owner").withArguments(facts.asUser());
        if (box.streams()) {
            return Download.of(
                    path,
                    box.open(reader.withArguments(Download.command(path, true)).text(facts.rise()), deadline));
        }
        // Such a box's daemon serves any process in it, so it can read nothing that a job could not have.
        Report report = shell.run("read " + path, reader.withArguments(Download.command(path, false)));
        long size = Download.sizeIn(
                path,
                report.output()
                        .lines()
                        .filter(line -> line.startsWith("@"))
                        .findFirst()
                        .orElseThrow());
        return new Download(path, size, box.download(path, deadline));
    }

    @Override
    public <T> T withScratch(ScratchWork<T> work) throws IOException, InterruptedException {
        try (var scratch = Scratch.make()) {
            return work.in(scratch.directory());
        }
    }

    @Override
    public Optional<Guard> guard() throws IOException {
        return RemoteGuard.of(this);
    }

    @Override
    public Job job(String name) {
        return new RemoteJob(this, Supervisor.checkedName(name));
    }

    @Override
    public void discardSpools(Predicate<String> jobNames) throws IOException {
        List<String> jobs = shell.run("list the sandbox's jobs", script("list_jobs")).all("job").stream()
                .filter(jobNames)
                .toList();
        if (!jobs.isEmpty()) {
            shell.patient()
                    .run(
                            "discard the sandbox's spools",
                            script("discard_spools").withArguments(jobs));
        }
    }

    Shell shell() {
        return shell;
    }

    Facts facts() {
        return facts;
    }

    BoxOptions options() {
        return options;
    }

    /** A call of one of the functions of owner.sh. */
    Script script(String function) {
        return Script.of("owner.sh")
                .with("base", facts.base())
                .with("token", token.turn() + "-" + token.epoch())
                .with("uid", facts.uid())
                .with("gid", facts.gid())
                .with("workspace", facts.workspace())
                .withArguments(List.of(function));
    }
}
