package dev.reins.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Exited;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedServer.class)
class PatchIT {
    private static final String GIT = "git -c user.name=Test -c user.email=test@example.com ";
    /** Every file and link that is not git's own or named as junk, with what a patch can carry of it. */
    private static final String FINGERPRINT = """
            find . \\( -name .git -o -name '*junk*' \\) -prune -o -type l -printf '%p -> %l\\n' \\
              -o -type f -perm -u+x -printf '%p runs\\n' -exec sha1sum {} + -o -type f -exec sha1sum {} + |
              LC_ALL=C sort | cat -v
            """;

    private static final String RICH_START = """
            git init -q
            printf '*.log\\n*junk*\\n' >.gitignore
            printf '* text=auto ident\\n*.md -diff\\n' >.gitattributes
            for name in edited deleted moved mode to-link to-directory to-repository kept.log notes.md; do seq 9 >$name; done
            mkdir directory; echo inside >directory/file; ln -s edited link; head -c 3000 /dev/urandom >binary
            printf 'a\\r\\nb\\r\\n' >crlf
            git add -f . 2>/dev/null; GIT commit -qm start
            echo untracked >untracked; echo old >old-junk
            for nested in nested 'nested/"in 100%" é'; do
              git init -q "$nested"; (cd "$nested"; seq 3 >file; seq 3 >its.log; git add .; GIT commit -qm start)
            done
            GIT -c protocol.file.allow=always submodule -q add ./nested module 2>/dev/null
            """.replace("GIT ", GIT);

    private static final String RICH_CHANGE = """
            set -e
            for name in edited kept.log notes.md untracked {nested,module,nested/*é}/{file,its.log}; do echo ++ more >>"$name"; done
            rm deleted to-link to-directory to-repository link; rm -r directory; mv moved arrived; chmod +x mode
            ln -s nowhere to-link; ln -s /etc link; mkdir to-directory; echo x >to-directory/x; echo file >directory
            git init -q to-repository; (cd to-repository; echo x >x; git add x; GIT commit -qm new)
            git init -q unborn; echo x | tee unborn/x unborn/new.log >module/new.log
            head -c 300000 /dev/urandom >>binary; printf 'c\\r\\n$Id: x $' >>crlf; : >empty
            head -c 400000 /dev/zero | tr '\\0' + >long-line; printf '\\xff\\xfe\\n' >latin
            for name in 'a b' $'new\\nline' $'tab\\t' '"quoted"' 'back\\slash' 🐎 $'\\xff' -dash ':(top)*'; do echo odd >"./$name"; done
            echo new >new-junk; echo new >>old-junk; echo forced >forced.log
            git add -f forced.log edited; GIT commit -qm work
            """.replace("GIT ", GIT);

    private final Reins reins;
    private final Api api;

    @TempDir
    private Path checkout;

    PatchIT(Reins reins) {
        this.reins = reins;
        api = reins.api();
    }

    @Test
    void reinsDiffIntoGitApplyReproducesARichTree() throws Exception {
        // The setup prints the starting tree, so that the patch can be applied to the same one.
        Request request = Request.shell(RICH_CHANGE + FINGERPRINT)
                .with(
                        "workspace.setup",
                        List.of("set -e\n" + RICH_START + "tar -cf - --exclude=.git . | gzip | base64"));
        String tree = api.output(request);
        Files.writeString(
                checkout.resolve("junk"),
                String.join("\n", api.journal(request.id()).texts("setup")));

        shell("mkdir copy; cd copy; base64 -d ../junk | tar -xz; \"$REINS\" diff %s | GIT_DIR=none git apply"
                .formatted(request.id()));

        assertThat(shell("cd copy;" + FINGERPRINT)).isEqualTo(tree).contains("unborn/x", "forced.log", "./mode runs");
        assertThat(patch(request)).doesNotContain("junk");
        assertThat(api.show(request.id()).has("warnings"))
                .as("%s", api.show(request.id()))
                .isFalse();
    }

    @Test
    void whatTheAgentDoesToGitChangesNothing() throws Exception {
        shell(
                "git init -q; echo '*.log' >.gitignore; echo 1 >a; echo 1 >b.log; git add -f .; %s commit -qm start; echo 2 >>a"
                        .formatted(GIT));
        // Only root can give files away.
        shell("[ $UID != 0 ] || chown -R 4321 .");
        for (String harm : List.of(
                "rm -rf .git",
                "echo '[' >.git/config; echo x >.git/index",
                "git config --global diff.noprefix true; git config filter.x.clean false; git config core.fsmonitor false"
                        + "; mkdir -p .git/info; echo '* filter=x -diff' >.git/info/attributes; echo c >.git/info/exclude",
                "git update-index --assume-unchanged a; git rm -q --cached b.log")) {
            Request request = Request.shell("echo 3 >>a; echo 2 >b.log; echo 1 >c; " + harm)
                    .with("workspace.source.url", checkout.toString());

            JsonNode run = api.awaitEnd(api.submit(request), "succeeded");

            assertChanges(run, 3, 3, 1);
            assertThat(patch(request)).contains("+++ b/a\n@@ -1,2 +1,3 @@\n 1\n 2\n+3\n");
        }
    }

    @Test
    void aCopiedSubmoduleKeepsItsOwnIgnoreRulesAndTrackedFiles() throws Exception {
        shell("""
     git init -q; echo '*.log' >.gitignore; git init -q module; cd module; echo '*.o' >.gitignore; echo 1 >kept.o
     git add -f .; %1$s commit -qm start; cd ..; git add . 2>/dev/null; %1$s commit -qm start
     """.formatted(GIT));

        JsonNode run = api.run(Request.shell("cd module; echo 2 | tee -a kept.o new.log new.o")
                .with("workspace.source.url", checkout.toString()));

        assertChanges(run, 2, 2, 0);
    }

    @Test
    void aStartThatCannotBeRecordedFailsNoRunUnlessChangesAreExpected() {
        Request request = Request.shell("echo x >x")
                .with("workspace.setup", List.of("touch ~/.reins"))
                .with("env.REINS_NO_SNAPSHOT", "1");

        JsonNode run = api.awaitEnd(api.submit(request), "succeeded");

        assertThat(run.has("changes")).isFalse();
        assertThat(run.path("warnings")).singleElement().asString().contains("The patch was not saved");
        assertThat(expectationFailure(request.with("runId", request.id() + "-2").with("expect.changes", true)))
                .contains("cannot be checked");
    }

    @Test
    void inlineFilesAreTheStartWithNoJobBeforeTheAgent() {
        Request request = Request.shell("echo two >>'d/\"é\".txt'; rm tool; ln -s same tool; ls -A")
                .with(
                        "workspace.files",
                        List.of(
                                Map.of("path", "d/\"é\".txt", "content", "öne\n"),
                                Map.of("path", "tool", "content", "x", "executable", true),
                                Map.of("path", "same", "content", "", "executable", true)));

        assertThat(api.output(request)).isEqualTo("d\nsame\ntool\n");

        assertChanges(api.show(request.id()), 2, 2, 1);
        assertThat(api.journal(request.id()).texts("control"))
                .filteredOn(note -> note.contains("began"))
                .first()
                .asString()
                .contains("agent");
    }

    @Test
    void workIsSavedOnFailureTimeoutAndCancelButNotServedBefore() throws Exception {
        assertChanges(api.awaitEnd(api.submit(Request.shell("echo x >x; exit 1")), "failed"), 1, 1, 0);
        String late = api.submit(Request.shell("echo x >x; sleep 600").with("limits.timeoutSeconds", 3));
        String cancelled = api.submit(Request.shell("echo x >x; echo written; sleep 600"));
        api.awaitLine(cancelled, "stdout", "written");
        api.get("/v1/runs/" + cancelled + "/patch").problem(409, "run_not_finished");

        api.cancel(cancelled);

        assertChanges(api.awaitEnd(cancelled, "cancelled"), 1, 1, 0);
        assertChanges(api.awaitEnd(late, "failed"), 1, 1, 0);
    }

    @Test
    void aChangedFileThatHoldsASecretIsLeftOut() {
        Request request = Request.shell("""
                echo "$API_TOKEN" >plain; printf '\\0%s' "$API_TOKEN" >binary; echo "key=$API_TOKEN" | base64 >encoded
                echo clean >old; echo clean >"name-$API_TOKEN"; echo clean >innocent
                """)
                .with("secrets", List.of("API_TOKEN"))
                .with("workspace.setup", List.of("echo \"$API_TOKEN\" | tee old >untouched"))
                .with("env.REINS_NO_SNAPSHOT", "1");

        JsonNode run = api.awaitEnd(api.submit(request), "succeeded");

        assertChanges(run, 1, 1, 0);
        assertThat(patch(request)).contains("b/innocent");
        assertThat(run.path("warnings"))
                .map(warning -> warning.asText().replace(" holds a secret, so it is left out of the patch.", ""))
                .containsExactly("binary", "encoded", "name-***", "old", "plain");
    }

    @Test
    void anUnreadableFileIsAWarningAndTheRestIsSaved() {
        JsonNode run = api.run(Request.shell("echo x | tee closed >open; chmod 0 closed"));

        assertChanges(run, 1, 1, 0);
        assertThat(run.path("warnings").toString()).contains("may lack", "closed");
    }

    @Test
    void aPatchThatCannotBeSavedIsAWarningAndNeverAnEmptyPatch() {
        Request request = Request.shell("echo x >x; rm -r ~/.reins").with("workspace.setup", List.of("true"));

        JsonNode run = api.awaitEnd(api.submit(request), "succeeded");

        assertThat(run.has("changes")).isFalse();
        assertThat(run.path("warnings").toString()).contains("The patch was not saved", "has been removed");
        api.get("/v1/runs/" + request.id() + "/patch").problem(409, "patch_not_saved");
    }

    @Test
    void expectChangesNeedsAPatchThatIsNotEmpty() {
        Request idle = Request.shell("true").with("expect.changes", true).with("expect.command", "echo ran");

        assertThat(expectationFailure(idle)).contains("expect.changes", "empty");

        assertChanges(api.show(idle.id()), 0, 0, 0);
        assertThat(patch(idle)).isEmpty();
        assertThat(api.journal(idle.id()).texts("setup")).isEmpty();
    }

    @Test
    void expectCommandRunsAfterThePatchWithTheRunsVariables() {
        Request request = Request.shell("echo made >file")
                .with("env.WORD", "word")
                .with("secrets", List.of("API_TOKEN"))
                .with("expect.changes", true)
                .with("expect.command", "echo x >later; grep made file");
        assertChanges(api.awaitEnd(api.submit(request), "succeeded"), 1, 1, 0);

        assertThat(expectationFailure(request.with("runId", request.id() + "-2")
                        .with("expect.command", "seq 50; echo $WORD $API_TOKEN; exit 4")))
                .contains("status 4")
                .endsWith("49\n50\nword ***");
        assertThat(api.run(request.with("runId", request.id() + "-3")
                                .with("expect.command", "sleep 600")
                                .with("limits.timeoutSeconds", 2))
                        .at("/error/code")
                        .asText())
                .isEqualTo("timeout");
    }

    private String expectationFailure(Request request) {
        JsonNode error = api.run(request).path("error");
        assertThat(error.path("code").asText()).as("%s", error).isEqualTo("expectation_failed");
        return error.path("message").asText();
    }

    private String patch(Request request) {
        return api.get("/v1/runs/" + request.id() + "/patch").expect(200).text();
    }

    private static void assertChanges(JsonNode run, int files, int insertions, int deletions) {
        assertThat(run.path("changes"))
                .as("the changes of %s", run)
                .isEqualTo(Api.parse(
                        "{\"files\":%d,\"insertions\":%d,\"deletions\":%d}".formatted(files, insertions, deletions)));
    }

    private String shell(String script) throws IOException, InterruptedException {
        var bash = new ProcessBuilder("bash", "-eo", "pipefail", "-s").directory(checkout.toFile());
        bash.environment().keySet().removeAll(Set.of("REINS_URL", "REINS_TOKEN"));
        bash.environment().put("REINS", Reins.ROOT.resolve("bin/reins").toString());
        bash.environment().put("REINS_DATA", reins.data().toString());
        return Exited.run(bash, script).successfully();
    }
}
