package dev.reins.sandboxes.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.Restraints;
import dev.reins.sandboxes.SandboxRefusal;
import dev.reins.sandboxes.Spool;
import dev.reins.sandboxes.remote.Archive.Member;
import dev.reins.sandboxes.supervisor.Supervisor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A job under supervisor.sh in a box. It has no state but its spool, and each method is one call. */
record RemoteJob(RemoteSandbox sandbox, String name) implements Job {
    @Override
    public void start(JobSpec spec) throws IOException {
        refuseWhatCannotHold(spec.restraints());
        Facts facts = sandbox.facts();
        Path spool = Path.of(facts.spool(name));
        String mark = Supervisor.mark(Path.of(facts.base()), name);
        String launch = Base64.getEncoder()
                .encodeToString(Supervisor.launch(
                        facts.guarded() && spec.restraints().asRoot() ? withProxiesOnly(spec) : spec,
                        facts.workspace(),
                        facts.env(spec.restraints().asRoot()),
                        mark));
        Script script = script("start")
                .withArguments(Supervisor.command(
                        spool.resolve("supervisor.sh"), spool, mark, spec, false, wrapper(spec.restraints())));
        Archive files = Archive.of(files(spec));
        String purpose = "start the job " + name;
        List<String> missing =
                sandbox.shell().run(purpose, script, files, launch).all("missing");
        if (missing.isEmpty()) {
            return;
        }
        for (Path tool : spec.tools()) {
            if (missing.contains(Tools.nameOf(tool))) {
                sandbox.supplyTool(tool);
            }
        }
        missing = sandbox.shell().run(purpose, script, files, launch).all("missing");
        if (!missing.isEmpty()) {
            throw new IOException("Cannot %s: %s did not appear in %s.".formatted(purpose, missing, facts.tools()));
        }
    }

    @Override
    public Spool follow(long stdoutOffset, long stderrOffset) {
        Script script =
                Script.of("follow.sh").with("base", sandbox.facts().base()).with("job", name);
        return RemoteSpool.open(sandbox.shell(), script, new Reading(stdoutOffset, stderrOffset));
    }

    @Override
    public void send(int number, byte[] message) throws IOException {
        deliver("send", Supervisor.messageName(number), message);
    }

    @Override
    public void answer(String questionId, byte[] answer) throws IOException {
        deliver("answer", Supervisor.checkedName(questionId), answer);
    }

    @Override
    public void stop() throws IOException {
        try {
            sandbox.shell().run("stop the job " + name, script("stop"));
        } catch (Box.Gone | Shell.Fenced _) {
            // It has ended with its box, or is another's to stop.
        }
    }

    @Override
    public boolean hasExited() throws IOException {
        try {
            return sandbox.shell()
                    .run("look at the job " + name, script("has_exited"))
                    .has("exited");
        } catch (Box.Gone _) {
            return false;
        }
    }

    private void deliver(String function, String fileName, byte[] message) throws IOException {
        Archive archive = Archive.of(List.of(new Member("message", message, 0644)));
        sandbox.shell()
                .run("write to the job " + name, script(function).withArguments(List.of(fileName)), archive, null);
    }

    private Script script(String function) {
        return sandbox.script(function).with("job", name);
    }

    private void refuseWhatCannotHold(Restraints restraints) throws SandboxRefusal {
        if (restraints.network() != null) {
            throw new SandboxRefusal(
                    SandboxRefusal.Kind.UNSUPPORTED,
                    "A job in a container cannot have an allow list of its own. Use the local provider.");
        }
        if (restraints.readOnlyWorkspace() && !sandbox.options().sealed()) {
            throw new SandboxRefusal(
                    SandboxRefusal.Kind.UNSUPPORTED,
                    "A read-only workspace needs an isolation that this provider lacks: any process in its "
                            + "sandboxes can have the provider's daemon act for it. Use local or docker, or leave readOnly out.");
        }
        // The image that has the guard lets its user write the files under /etc that harnesses ask for.
        boolean needsRoot = restraints.asRoot()
                || restraints.readOnlyWorkspace()
                || (!restraints.etcFiles().isEmpty() && !sandbox.facts().guarded());
        if (needsRoot && !sandbox.facts().root()) {
            throw new SandboxRefusal(
                    SandboxRefusal.Kind.UNSUPPORTED,
                    ("%s needs root in the sandbox, and its user %s has no passwordless sudo. "
                                    + "Use an image or snapshot whose user has it, or whose USER is root%s.")
                            .formatted(
                                    restraints.asRoot()
                                            ? "Installing packages"
                                            : "The isolation that this policy asks for",
                                    sandbox.facts().user(),
                                    restraints.asRoot()
                                            ? ", or build the packages into this one and leave workspace.packages out"
                                            : ""));
        }
    }

    /** Other variables, such as APT_CONFIG, would let a request run what it likes as root, and so get past the guard. */
    private static JobSpec withProxiesOnly(JobSpec spec) {
        Map<String, String> env = new HashMap<>(spec.env());
        env.keySet().removeIf(name -> !name.matches("(?i)(https?|no)_proxy"));
        return new JobSpec(
                spec.argv(),
                env,
                spec.secrets(),
                spec.stdin(),
                spec.interactive(),
                spec.tools(),
                spec.maxOutputBytes(),
                spec.stopGrace(),
                spec.restraints());
    }

    private List<String> wrapper(Restraints restraints) {
        var words = new ArrayList<>(List.of("setsid"));
        if (!restraints.asRoot()) {
            words.addAll(sandbox.facts().asUser());
        }
        if (restraints.readOnlyWorkspace()) {
            words.addAll(List.of("setpriv", "--no-new-privs"));
        }
        return words;
    }

    /** What the function {@code start} of owner.sh expects. */
    private List<Member> files(JobSpec spec) {
        Restraints restraints = spec.restraints();
        var members = new ArrayList<Member>();
        members.add(Member.secluded("supervisor.sh", Supervisor.SCRIPT.getBytes(UTF_8)));
        members.add(Member.secluded("stdin", spec.stdin()));
        List<List<String>> needs = spec.tools().stream()
                .map(tool -> List.of("need_tool", Tools.nameOf(tool), sandbox.toolPath(tool)))
                .toList();
        members.add(Member.secluded("needs", Script.lines(needs)));
        if (restraints.hasDesk()) {
            members.add(new Member("desk/", new byte[0], 0755));
            members.add(new Member("desk/answers/", new byte[0], 0755));
            members.add(new Member("desk/ask", Supervisor.ASK.getBytes(UTF_8), 0755));
            restraints
                    .deskFiles()
                    .forEach((file, text) -> members.add(new Member("desk/" + file, text.getBytes(UTF_8), 0644)));
        }
        var commands = new ArrayList<List<String>>();
        restraints.etcFiles().forEach((path, text) -> {
            String file = "etc-" + commands.size();
            members.add(Member.secluded(file, text.getBytes(UTF_8)));
            commands.add(List.of("lend_etc", file, path));
        });
        if (restraints.readOnlyWorkspace()) {
            commands.add(List.of("freeze_workspace"));
        }
        members.add(Member.secluded("restraints", Script.lines(commands)));
        return members;
    }
}
