@NullMarked
package dev.reins.sandboxes.remote;

import org.jspecify.annotations.NullMarked;
