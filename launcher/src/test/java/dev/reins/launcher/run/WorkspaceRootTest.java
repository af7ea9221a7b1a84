package dev.reins.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reins.schemas.Json;
import dev.reins.schemas.RunRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkspaceRootTest {
    private static final String REAL = "/home/user/workspace";
    private static final WorkspaceRoot ROOT = new WorkspaceRoot(REAL);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "@",
                "cd @ && ls @/ @/a/workspace\ncat <@/in >@/out;@/run",
                "cp \"@/a b\" '@' \"@\"/c",
                "PATH=@/bin:$PATH:@/tools x --dir=@",
                "(cd @) `@/run` $(@/run) ${DIR:-@} @*",
                "sh -c \"cat \\\"@\\\"\"",
                "git clone file://@/repo"
            })
    void aWholeFirstComponentIsRewritten(String template) {
        assertThat(ROOT.apply(template.replace("@", "/workspace"))).isEqualTo(template.replace("@", REAL));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/workspaces /workspace-old /workspace.bak /workspace_2 /workspaceé /Workspace",
                "./workspace ../workspace ~/workspace /srv/workspace a/workspace */workspace",
                "$HOME/workspace ${HOME}/workspace \"$HOME\"/workspace $(pwd)/workspace `pwd`/workspace",
                "https://workspace/x https://example.com/workspace"
            })
    void anyOtherPathIsKept(String text) {
        assertThat(ROOT.apply(text)).isEqualTo(text);
    }

    @Test
    void commandsVariablesAndPolicyAreRewrittenButNotProse() {
        String template = """
                {"harness": "codex", "prompt": "See /workspace", "command": ["@/agent"], "env": {"A": "@"},
                 "workspace": {"setup": ["cd @"], "files": [{"path": "/workspace/a", "content": "/workspace"}]},
                 "mcpServers": {"m": {"command": ["@/mcp"]}}, "expect": {"command": "ls @"},
                 "policy": {"commands": {"deny": ["rm /workspace/*"%s]}}}""";

        assertThat(ROOT.apply(request(template.formatted("").replace("@", "/workspace"))))
                .isEqualTo(request(template.formatted(", \"rm @/*\"").replace("@", REAL)));
    }

    @Test
    void aRootThatAShellWouldReadAsCodeIsNeverPutInACommand() {
        var odd = new WorkspaceRoot("/home/a b/$(x)");

        assertThat(odd.apply("ls .")).isEqualTo("ls .");
        assertThatThrownBy(() -> odd.apply("ls /workspace")).hasMessageContaining("relative to the workspace");
    }

    private static RunRequest request(String json) {
        return Json.read(json.getBytes(UTF_8), RunRequest.class);
    }
}
