@NullMarked
package dev.reins.sandboxes.supervisor;

import org.jspecify.annotations.NullMarked;
