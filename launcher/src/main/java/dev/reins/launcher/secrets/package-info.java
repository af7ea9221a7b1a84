@NullMarked
package dev.reins.launcher.secrets;

import org.jspecify.annotations.NullMarked;
