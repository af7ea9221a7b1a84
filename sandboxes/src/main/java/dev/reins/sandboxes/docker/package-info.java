@NullMarked
package dev.reins.sandboxes.docker;

import org.jspecify.annotations.NullMarked;
