@NullMarked
package dev.reins.harnesses.grok;

import org.jspecify.annotations.NullMarked;
