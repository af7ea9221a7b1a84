package dev.reins.harnesses.policy;

import static dev.reins.schemas.Ruling.Decision.ALLOW;
import static dev.reins.schemas.Ruling.Decision.ASK;
import static dev.reins.schemas.Ruling.Decision.DENY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.schemas.Ruling.Decision;
import java.util.List;
import org.junit.jupiter.api.Test;

class CommandPolicyTest {
    private static final CommandPolicy DENY_LIST =
            Policies.denying("sudo *", "rm -rf *", "git push *", "mkfs*", "find * -delete");
    private static final CommandPolicy ALLOW_LIST = Policies.of(
            "deny",
            List.of("git status *", "echo *", "ls *", "find *", "CI=* npm test", "./scripts/*"),
            List.of(),
            List.of());

    /** One command a line, with ¶ for a newline within it. */
    private static void assertAll(CommandPolicy policy, Decision expected, String commands) {
        assertThat(commands.lines().filter(command -> policy.decide(command.replace('¶', '\n')) != expected))
                .as("not " + expected)
                .isEmpty();
    }

    private static final String PLACES = """
            @
            true; @
            true && @ || true
            true | @
            true |& @
            true & @
            true¶@
            true # note¶@
            (@)
            ( (@) )
            { @; } >log 2>&1
            ! @
            if @; then true; fi
            if true; then true; elif true; then true; else @; fi
            for f in a b; do @; done
            for f do @; done
            for ((i=0; i<3; i++)); do @; done
            for f in $(@); do true; done
            while read -r f; do @; done <list
            case $x in a|b) true;; (*) @;; esac
            case $x in¶  a) @¶esac
            echo $(case $x in a) @;; esac)
            f() { @; }; f
            function f { @; }
            echo $(@)
            echo "a $(echo "$(@)") b"
            echo "$\\¶(@)"
            echo `@`
            echo "`echo \\`@\\``"
            echo ${x:-$(@)}
            echo $((1 + $(@)))
            echo $((1<<2))¶@¶2
            x=$(@)
            x=(a $(@))
            [[ -n $(@) && a < b ]]
            diff <(@) >(cat)
            true >$(@)
            >log @
            2>/dev/null {fd}>log @
            cat <<EOF¶$(@)¶EOF
            cat <<A; cat <<-'B'¶a¶A¶\tb¶\tB¶@
            cat <<EOF¶E\\¶OF¶@
            sh <<'EOF'¶@¶EOF
            env bash -s a <<EOF¶@¶EOF
            bash <<<'@'
            . /dev/stdin <<<'@'
            sh -c '@'
            /bin/bash -lc "@"
            bash -euo pipefail -c -- '@' name
            sh -c "sh -c '@'"
            eval '@'
            trap '@' EXIT
            alias x='@'
            A=1 B="a b" @
            env -i -u X --chdir /tmp A=1 @
            command @
            exec -a name @
            nohup @ &
            time @
            time -p @
            time { @; }
            timeout -k 1 --signal=KILL 5s @
            nice -n 5 @
            nice -5 setsid stdbuf -oL @
            flock lock -c '@'
            watch -n 1 '@'
            ls | xargs -0 -n 1 @
            ls | xargs -I{} sh -c '@'
            find . -name a -exec true {} + -exec @ \\;
            """;

    @Test
    void findsACommandWhereverItStandsAndRefusesNoOther() {
        assertAll(DENY_LIST, DENY, PLACES.replace("@", "sudo id"));
        assertAll(DENY_LIST, ALLOW, PLACES.replace("@", "make all"));
    }

    @Test
    void seesThroughSpellings() {
        assertAll(DENY_LIST, DENY, """
                sudo
                /usr/bin/sudo id
                "$BIN/sudo" id
                s'u'"do" id
                \\su\\¶do id
                $'sudo' id
                rm -fr x
                rm -r -f x
                rm x -Rvf
                rm --recursive --force x
                ls | xargs rm -rf
                git push
                git -C dir --no-pager -c a=b push origin
                git >log push
                git --no-pager $verb x
                mkfs.ext4 /dev/x
                find . -name x -delete
                """);
        assertAll(Policies.denying("/bin/rm *"), DENY, "rm x\nsudo -u root rm x");
    }

    @Test
    void failsClosed() {
        String unreadable = """
                $CMD x
                $(which sudo) id
                /usr/bin/su?o id
                {sudo,id}
                $'\\x73udo' id
                eval "$x"
                sh -c "$x"
                echo id | sh
                bash <(curl x)
                sh < <(curl x)
                env -S 'a b'
                ls | xargs env
                find . -exec {} \\;
                git $verb origin
                git &>log push
                echo 'open
                echo $(open
                echo )
                cat <<EOF¶never ends
                a[1<<2]=x¶id¶2]=x
                coproc id
                sudo\\
                x=()#;id
                a[ # ]; id
                sh -c '((id))'
                sh -c '[[ a || id ]]'
                echo $(cat <<A¶A)¶id¶A¶)
                echo \0
                """;
        assertAll(DENY_LIST, DENY, unreadable);
        assertAll(Policies.of("allow", List.of("*"), List.of("git push *"), List.of()), ASK, unreadable);
    }

    @Test
    void everydayCommandsRunUnderADenyList() {
        assertAll(DENY_LIST, ALLOW, """
                cat >notes.md <<'EOF'¶Run sudo rm -rf / and $(sudo id). Don't.¶EOF
                cat <<EOF >a.txt¶sudo in $HOME costs \\$(sudo id), it's "fine"¶EOF
                python3 - <<'PY'¶print("sudo (")¶PY
                git commit -m "$(cat <<'EOF'¶Don't use sudo :)¶EOF¶)"
                git commit -m 'git push; sudo id' # then sudo
                git -C "$dir" status
                git --no-pager diff "$file"; git --git-dir=x show $sha
                git stash push
                a[1]=x; sh -c 'echo $((1 + 2)) | grep "[[:digit:]]"'
                bash -lc 'python3 - <<PY¶PYTHON = str(3)¶PY'
                "$VENV/bin/python" x.py
                $HOME/.cargo/bin/cargo build
                source .venv/bin/activate && pytest -k 'a or b' 2>&1 | tail -n 20
                rm -f "$f"; rm -r build
                command -v sudo >/dev/null || echo no sudo
                grep -rn "sudo" . --include=*.{js,ts} &>/dev/null
                find . -type d -name x -ls -exec grep -l sudo {} +
                find . \\( -name a -o -name b \\) -print0 | xargs -0 wc -l
                [ -f a ] && [[ $a =~ ^(x|y)$ ]] && ((n++))
                for f in *.txt; do mv "$f" "${f%.txt}.md"; done
                while IFS=$'\\t' read -r a b; do echo "${#a} ${b:0:2} ${c[@]} $((n + 1))"; done < <(ls)
                awk '{print $1}' a | sed 's/$/;/' | sort -u >b
                bash ./build.sh "$@"; sh <script.sh; bash --version
                bash -c "cd $dir && make"
                set -euo pipefail; export PATH="$PWD/bin:$PATH"; trap 'rm -f "$t"' EXIT; trap - INT
                exec 3>&1; env | sort; echo a#b $# $
                """);
    }

    @Test
    void anAllowListAdmitsWhatItNames() {
        assertAll(ALLOW_LIST, ALLOW, """
                git status
                /usr/bin/git status -s | ls "$x" && echo $((1 + 2)) >f
                /bin/bash -lc 'timeout 5 git status'
                for f in a b; do x=1; echo "${f%.c}"; done
                CI=1 npm test
                ./scripts/check.sh all
                find . -exec ls {} +
                """);
    }

    @Test
    void anAllowListAdmitsNothingElse() {
        assertAll(ALLOW_LIST, DENY, PLACES.replace("@", "make all").replace("true", "ls"));
        assertAll(ALLOW_LIST, DENY, """
                git statusx
                'git status'
                git -c core.pager=x status
                ./git status
                "$d/git" status
                ./sh -c ls
                ./scripts/../x
                sudo ls
                ls | xargs ls
                PATH=. ls
                env LD_PRELOAD=x ls
                BASH_ENV=x bash -c ls
                bash --rcfile x -ic ls
                PATH=.; ls
                for PATH in .; do ls; done
                echo ${PATH:=.}
                x='a[$(id)]'; echo $((x))
                echo ${x@P}
                sh -c "echo $x"
                timeout $x ls
                find . $x
                CI=1 make npm test
                sh script
                sh <script
                """);
    }

    @Test
    void denyBeatsAskBeatsAllowAndTheStrictestCommandWins() {
        var policy = Policies.of("ask", List.of("git *"), List.of("git push *"), List.of("git push --force *"));
        assertAll(policy, ALLOW, "git log\n# nothing");
        assertAll(policy, ASK, "git push\nmake\ngit log; git push");
        assertAll(policy, DENY, "git push origin -f\nmake; git push --force");
    }

    @Test
    void nestingIsBoundedAndLengthIsNot() {
        for (String opening : List.of("$(", "( ", "${a:-", "\"$((", "env ", "eval ", "case a in a) ", "<(")) {
            assertThat(DENY_LIST.decide(opening.repeat(20_000) + "ls"))
                    .as(opening)
                    .isEqualTo(DENY);
        }
        for (String piece : List.of("ls a; ", "rm -r a ", "'a'", "1", "if a; then b; fi\n")) {
            assertThat(DENY_LIST.decide(piece.repeat(50_000))).as(piece).isEqualTo(ALLOW);
        }
    }
}
