@NullMarked
package dev.reins.sandboxes.daytona;

import org.jspecify.annotations.NullMarked;
