@NullMarked
package dev.reins.sandboxes.local;

import org.jspecify.annotations.NullMarked;
