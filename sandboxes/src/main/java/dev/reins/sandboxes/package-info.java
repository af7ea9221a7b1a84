@NullMarked
package dev.reins.sandboxes;

import org.jspecify.annotations.NullMarked;
