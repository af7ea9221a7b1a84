@NullMarked
package dev.reins.harnesses.claude;

import org.jspecify.annotations.NullMarked;
