@NullMarked
package dev.reins.sandboxes.proxy;

import org.jspecify.annotations.NullMarked;
