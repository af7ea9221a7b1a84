package dev.reins.cli.commands;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.cli.client.Api;
import dev.reins.cli.view.Harmless;
import dev.reins.cli.view.Style;
import dev.reins.cli.view.Terminal;
import dev.reins.cli.view.Wording;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Answers an approval, as {@code approve} or as {@code deny}. */
public abstract sealed class AnswerCommand implements Callable<Integer> {
    private final boolean allow;

    @Mixin
    private ClientOptions client;

    @Parameters(index = "0", paramLabel = "RUN", description = "The run's id.")
    private String runId;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "ID",
            description = "The approval's id; needed only if several are open.")
    private @Nullable String approvalId;

    @Command(
            name = "approve",
            description = "Lets a waiting run's command go ahead.",
            footer = {"  reins approve fix-1"})
    public static final class Approve extends AnswerCommand {
        Approve() {
            super(true);
        }
    }

    @Command(
            name = "deny",
            description = "Refuses a waiting run's command. The agent goes on without it.",
            footer = {"  reins deny fix-1"})
    public static final class Deny extends AnswerCommand {
        Deny() {
            super(false);
        }
    }

    private AnswerCommand(boolean allow) {
        this.allow = allow;
    }

    @Override
    public Integer call() throws InterruptedException {
        try (Api api = client.connect()) {
            String id = approvalId != null ? approvalId : onlyApproval(Api.typed(api.find(runId)));
            JsonNode run = api.answer(runId, id, allow);
            Terminal terminal = Terminal.standard();
            if (client.json) {
                terminal.out().json(run);
            } else {
                Api.typed(run).approvals().stream()
                        .filter(approval -> approval.id().equals(id))
                        .forEach(approval -> terminal.out()
                                .line(
                                        Style.PLAIN,
                                        (allow ? "Approved: " : "Denied: ") + Harmless.spelt(approval.command())));
            }
            terminal.flush();
            return ExitCode.OK;
        }
    }

    private static String onlyApproval(Run run) {
        if (run.approvals().size() == 1) {
            return run.approvals().getFirst().id();
        } else if (run.approvals().isEmpty()) {
            throw new Refusal(
                    ErrorCode.NOT_FOUND,
                    "%s waits for no approval; its status is %s."
                            .formatted(run.runId(), run.status().wireName()));
        }
        throw new Refusal(
                ErrorCode.INVALID_REQUEST,
                run.approvals().stream()
                        .map(Wording::approval)
                        .collect(Collectors.joining(
                                "\n", "%s waits for several approvals. Name one:\n".formatted(run.runId()), "")));
    }
}
