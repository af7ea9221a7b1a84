@NullMarked
package dev.reins.harnesses;

import org.jspecify.annotations.NullMarked;
