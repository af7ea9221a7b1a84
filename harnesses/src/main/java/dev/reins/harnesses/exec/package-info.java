@NullMarked
package dev.reins.harnesses.exec;

import org.jspecify.annotations.NullMarked;
