package dev.reins.sandboxes.local;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RemediesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            supervisor.sh: 9: exec: bwrap: not found       | none                                         | 0 | apt install bubblewrap
            bwrap: Creating new namespace failed           | user.max_user_namespaces                     | 0 | max_user_namespaces=
            bwrap: No permissions to create new namespace  | kernel.unprivileged_userns_clone             | 0 | userns_clone=1
            bwrap: setting up uid map: Permission denied   | kernel.apparmor_restrict_unprivileged_userns | 1 | AppArmor
            unshare: unshare failed: Operation not permitted | none                                       | 0 | container
            No space left on device                        | kernel.apparmor_restrict_unprivileged_userns | 1 | free space
            """)
    void theRemedyFitsTheCause(String failure, String setting, String value, String remedy) {
        assertThat(Remedies.forBubblewrap(failure, name -> name.equals(setting) ? value : ""))
                .contains(remedy);
    }
}
