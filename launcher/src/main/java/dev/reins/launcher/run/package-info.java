@NullMarked
package dev.reins.launcher.run;

import org.jspecify.annotations.NullMarked;
